/**
 * The experiments that the scripts in {@code bench} run. Nothing in the product depends on them.
 */
@NullMarked
package dev.icepilot.bench;

import org.jspecify.annotations.NullMarked;
