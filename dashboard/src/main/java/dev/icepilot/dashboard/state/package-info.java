/** Derives each table's one state from its recorded history and its snapshots. */
@NullMarked
package dev.icepilot.dashboard.state;

import org.jspecify.annotations.NullMarked;
