/** Generates tables and workloads, labels layouts by simulation, and fits the ranking model. */
@NullMarked
package dev.icepilot.training;

import org.jspecify.annotations.NullMarked;
