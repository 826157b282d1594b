/**
 * Makes of the scans that were logged those that a layout has to serve: moving times are brought to
 * the present, joins become the keys that they ask for, and masked literals get likely values.
 */
@NullMarked
package dev.icepilot.core.forecast;

import org.jspecify.annotations.NullMarked;
