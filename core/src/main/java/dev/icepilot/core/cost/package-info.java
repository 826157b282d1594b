/** What scans read under a layout. One pruner judges both real files and simulated ones. */
@NullMarked
package dev.icepilot.core.cost;

import org.jspecify.annotations.NullMarked;
