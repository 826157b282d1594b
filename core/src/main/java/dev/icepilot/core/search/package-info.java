/** Finding a layout: generate candidates, rank all by a model, simulate the best few. */
@NullMarked
package dev.icepilot.core.search;

import org.jspecify.annotations.NullMarked;
