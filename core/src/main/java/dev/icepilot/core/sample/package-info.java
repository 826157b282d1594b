/** The reservoir sample of a table's rows, by column. */
@NullMarked
package dev.icepilot.core.sample;

import org.jspecify.annotations.NullMarked;
