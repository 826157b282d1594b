/** Parses SQL with its engine's own grammar, or a general one, and builds the syntax tree. */
@NullMarked
package dev.icepilot.logs.parser;

import org.jspecify.annotations.NullMarked;
