/** Judges a table's health from its metadata alone. */
@NullMarked
package dev.icepilot.lake.health;

import org.jspecify.annotations.NullMarked;
