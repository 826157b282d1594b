/** Real parts for the demo and the tests: a broker, a catalog, tables, and servers of their own. */
@NullMarked
package dev.icepilot.sandbox;

import org.jspecify.annotations.NullMarked;
