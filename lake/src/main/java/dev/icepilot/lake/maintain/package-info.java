/** Does a table's routine maintenance, and finds the orphan files that it leaves alone. */
@NullMarked
package dev.icepilot.lake.maintain;

import org.jspecify.annotations.NullMarked;
