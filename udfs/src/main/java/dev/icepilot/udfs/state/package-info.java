/** Keyed state, and the versioned serializers in which it is stored. */
@NullMarked
package dev.icepilot.udfs.state;

import org.jspecify.annotations.NullMarked;
