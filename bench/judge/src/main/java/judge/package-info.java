/** Stock Spark as a referee: it loads TPC-H, runs SQL, and counts the rows that scans read. */
package judge;
