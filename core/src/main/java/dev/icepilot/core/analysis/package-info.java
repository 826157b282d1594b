/**
 * What the data and the workload look like, and what rules of thumb make of that: the evidence
 * beside the search.
 */
@NullMarked
package dev.icepilot.core.analysis;

import org.jspecify.annotations.NullMarked;
