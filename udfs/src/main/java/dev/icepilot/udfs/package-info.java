/** Flink functions. They move data and state; the thinking is in core. */
@NullMarked
package dev.icepilot.udfs;

import org.jspecify.annotations.NullMarked;
