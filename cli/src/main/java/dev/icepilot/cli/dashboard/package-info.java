/**
 * The dashboard: an index of the sink tables, the JSON API over it, and the pages in this package's
 * resources.
 */
@NullMarked
package dev.icepilot.cli.dashboard;

import org.jspecify.annotations.NullMarked;
