/** What the queries ask of a table: filters, scans, and their windowed statistics. */
@NullMarked
package dev.icepilot.core.workload;

import org.jspecify.annotations.NullMarked;
