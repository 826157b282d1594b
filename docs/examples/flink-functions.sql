-- icepilot's functions in Flink SQL, with the Iceberg catalog that holds the sink tables in use.

CREATE TEMPORARY SYSTEM FUNCTION scans_of AS 'dev.icepilot.udfs.sql.Scans';
CREATE TEMPORARY SYSTEM FUNCTION layout_words AS 'dev.icepilot.udfs.sql.LayoutWords';
CREATE TEMPORARY SYSTEM FUNCTION layout_ddl AS 'dev.icepilot.udfs.sql.LayoutDdl';

CREATE TEMPORARY VIEW query_log (query_id, sql_text) AS VALUES
  ('q1', 'SELECT note FROM orders WHERE customer = 7 AND product < 100'),
  ('q2', 'SELECT FROM WHERE');

-- The scans of each query, or why it was not understood.
SELECT query_id, table_name, filter_text, filter_columns, error
FROM query_log, LATERAL TABLE(scans_of(sql_text, 'shop'))
ORDER BY query_id;

-- Each requested layout in words, and as a script for Spark.
SELECT table_name, layout_words(message) AS words, layout_ddl(message, 'spark') AS ddl
FROM icepilot.compaction_requests
ORDER BY table_name, event_time;
