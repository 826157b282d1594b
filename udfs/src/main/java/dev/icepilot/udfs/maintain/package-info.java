/** Inspects every included table, and requests the routine maintenance that it needs. */
@NullMarked
package dev.icepilot.udfs.maintain;

import org.jspecify.annotations.NullMarked;
