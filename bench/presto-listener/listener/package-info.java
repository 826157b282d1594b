/** An event listener for the Presto of the benchmarks, which has none of its own for Kafka. */
package listener;
