/** The one syntax tree in which the statements of every dialect are put. */
@NullMarked
package dev.icepilot.logs.tree;

import org.jspecify.annotations.NullMarked;
