/** Thirty simulated days of drifting workloads, through the job's operators. */
@NullMarked
package dev.icepilot.bench.drift;

import org.jspecify.annotations.NullMarked;
