/** From query logs to scans: decoding events, and reading their SQL. */
@NullMarked
package dev.icepilot.core.logs;

import org.jspecify.annotations.NullMarked;
