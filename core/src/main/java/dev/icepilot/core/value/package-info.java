/** Columns, and values of every Iceberg primitive type in one comparable form. */
@NullMarked
package dev.icepilot.core.value;

import org.jspecify.annotations.NullMarked;
