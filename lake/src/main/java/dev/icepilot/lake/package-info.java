/**
 * Iceberg I/O: opening catalogs, sampling rows, reading manifests and footers, and planning and
 * committing rewrites.
 */
@NullMarked
package dev.icepilot.lake;

import org.jspecify.annotations.NullMarked;
