/** Planning a rewrite: which files, in which groups, and the key by which rows are sorted. */
@NullMarked
package dev.icepilot.core.rewrite;

import org.jspecify.annotations.NullMarked;
