/** SQL as text: its tokens, its literals and its parameters. */
@NullMarked
package dev.icepilot.logs.syntax;

import org.jspecify.annotations.NullMarked;
