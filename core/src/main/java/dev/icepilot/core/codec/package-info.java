/** The versioned binary forms in which values are kept in state. */
@NullMarked
package dev.icepilot.core.codec;

import org.jspecify.annotations.NullMarked;
