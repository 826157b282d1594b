/**
 * The streaming topology, the live and replayed jobs that run it, its sink tables, and the
 * compactor.
 */
@NullMarked
package dev.icepilot.job;

import org.jspecify.annotations.NullMarked;
