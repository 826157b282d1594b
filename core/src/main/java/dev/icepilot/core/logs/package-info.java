/** From query logs to scans: cutting logs into events, and decoding them. */
@NullMarked
package dev.icepilot.core.logs;

import org.jspecify.annotations.NullMarked;
