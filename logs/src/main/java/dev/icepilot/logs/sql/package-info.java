/** Resolves the names in a syntax tree, which gives the logical plan. */
@NullMarked
package dev.icepilot.logs.sql;

import org.jspecify.annotations.NullMarked;
