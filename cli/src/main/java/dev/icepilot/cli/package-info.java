/** The commands, and what they print. */
@NullMarked
package dev.icepilot.cli;

import org.jspecify.annotations.NullMarked;
