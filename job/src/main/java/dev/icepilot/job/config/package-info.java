/** The options: each declared once, checked together, and turned into typed settings. */
@NullMarked
package dev.icepilot.job.config;

import org.jspecify.annotations.NullMarked;
