/** The experiments that {@code bench/run} reports. Nothing in the product depends on them. */
@NullMarked
package dev.icepilot.bench;

import org.jspecify.annotations.NullMarked;
