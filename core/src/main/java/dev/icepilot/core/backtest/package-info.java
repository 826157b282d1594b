/** Plays a table's requests out on its sample, to tell what they would have saved. */
@NullMarked
package dev.icepilot.core.backtest;

import org.jspecify.annotations.NullMarked;
