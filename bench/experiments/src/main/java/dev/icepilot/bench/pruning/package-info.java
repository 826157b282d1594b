/** Holds each engine's profile to what the real engine skips. */
@NullMarked
package dev.icepilot.bench.pruning;

import org.jspecify.annotations.NullMarked;
