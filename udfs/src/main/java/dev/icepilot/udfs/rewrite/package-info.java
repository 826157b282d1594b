/** The batch functions of a rewrite: read with deletes applied, then sort and write. */
@NullMarked
package dev.icepilot.udfs.rewrite;

import org.jspecify.annotations.NullMarked;
