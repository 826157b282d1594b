/** The advisor: from a workload and a table to a recommendation, and perhaps a request. */
@NullMarked
package dev.icepilot.core.decide;

import org.jspecify.annotations.NullMarked;
