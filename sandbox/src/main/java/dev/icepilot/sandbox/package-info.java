/** Real parts in one process, for the demo and the tests: a broker, a catalog, and tables. */
@NullMarked
package dev.icepilot.sandbox;

import org.jspecify.annotations.NullMarked;
