/** Posts drift, advice and failures to a webhook. */
@NullMarked
package dev.icepilot.udfs.notify;

import org.jspecify.annotations.NullMarked;
