/** Iceberg I/O: opening catalogs, sampling rows, and reading manifests and footers. */
@NullMarked
package dev.icepilot.lake;

import org.jspecify.annotations.NullMarked;
