/** Recommendations as the statements and settings of other platforms. */
@NullMarked
package dev.icepilot.core.export;

import org.jspecify.annotations.NullMarked;
