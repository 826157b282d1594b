/**
 * A table and its workload in miniature, which travels in a profile so that layouts can be tried
 * later.
 */
@NullMarked
package dev.icepilot.core.study;

import org.jspecify.annotations.NullMarked;
