/** Layouts as frozen values: partitioning, row order and sizes, and their JSON form. */
@NullMarked
package dev.icepilot.core.layout;

import org.jspecify.annotations.NullMarked;
