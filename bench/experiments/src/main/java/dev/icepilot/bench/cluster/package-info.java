/** The job's jar on Flink's own distribution, with each server in a process of its own. */
@NullMarked
package dev.icepilot.bench.cluster;

import org.jspecify.annotations.NullMarked;
