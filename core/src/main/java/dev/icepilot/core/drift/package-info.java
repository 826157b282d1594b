/** Notices that a table's workload, data or layout is no longer what it was, and says how. */
@NullMarked
package dev.icepilot.core.drift;

import org.jspecify.annotations.NullMarked;
