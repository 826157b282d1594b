/** What icepilot publishes. Each type has a JSON Schema under docs/schemas. */
@NullMarked
package dev.icepilot.core.message;

import org.jspecify.annotations.NullMarked;
