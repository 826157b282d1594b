/** Measures inspection and routine maintenance, through the command of a release archive. */
@NullMarked
package dev.icepilot.bench.maintenance;

import org.jspecify.annotations.NullMarked;
