/** The listener that runs in a Spark driver. It needs nothing else of icepilot. */
@NullMarked
package dev.icepilot.spark;

import org.jspecify.annotations.NullMarked;
