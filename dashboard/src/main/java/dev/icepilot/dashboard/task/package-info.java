/** Runs what people start from the dashboard: verifications, rewrites and undos. */
@NullMarked
package dev.icepilot.dashboard.task;

import org.jspecify.annotations.NullMarked;
