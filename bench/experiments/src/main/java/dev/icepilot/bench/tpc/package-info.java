/** TPC-H and TPC-DS on stock Trino and Spark, under our layouts and under those of others. */
@NullMarked
package dev.icepilot.bench.tpc;

import org.jspecify.annotations.NullMarked;
