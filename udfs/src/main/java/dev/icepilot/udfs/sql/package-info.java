/**
 * Functions for Flink SQL and the Table API. Their class names, arguments and results are public
 * API.
 */
@NullMarked
package dev.icepilot.udfs.sql;

import org.jspecify.annotations.NullMarked;
