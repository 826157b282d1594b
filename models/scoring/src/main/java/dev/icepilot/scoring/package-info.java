/** Loads a ranking model from PMML and evaluates it with JPMML. */
@NullMarked
package dev.icepilot.scoring;

import org.jspecify.annotations.NullMarked;
