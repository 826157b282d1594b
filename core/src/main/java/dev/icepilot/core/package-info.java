/** The advisor as plain Java. Nothing below this package does I/O or knows Flink. */
@NullMarked
package dev.icepilot.core;

import org.jspecify.annotations.NullMarked;
