-- Queries over the sink tables. They run as they are on Trino, Spark and Flink.

-- The tables that have most to gain, at their latest review.
SELECT table_name, saving_bytes_per_day, current_rows_share, predicted_rows_share, layout
FROM (
  SELECT r.*, ROW_NUMBER() OVER (PARTITION BY table_name ORDER BY event_time DESC) AS age
  FROM icepilot.recommendations r
) reviews
WHERE age = 1 AND action = 'rewrite'
ORDER BY saving_bytes_per_day DESC, table_name;

-- The share of rows that scans read, by day.
SELECT table_name, CAST(event_time AS DATE) AS review_day, AVG(current_rows_share) AS rows_share
FROM icepilot.recommendations
GROUP BY table_name, CAST(event_time AS DATE)
ORDER BY table_name, review_day;

-- What scans filter on, over time.
SELECT table_name, column_name, event_time, CAST(scans AS DOUBLE) / window_scans AS scans_share
FROM icepilot.column_filters
ORDER BY table_name, column_name, event_time;

-- Each finished rewrite's gain, as predicted and as measured.
SELECT table_name, request_id, MAX(request_predicted_gain) AS predicted, MAX(request_realised_gain) AS measured
FROM icepilot.recommendations
WHERE request_realised_gain IS NOT NULL
GROUP BY table_name, request_id
ORDER BY table_name, request_id;

-- How often each table has drifted.
SELECT table_name, kind, COUNT(*) AS drifts, MAX(event_time) AS latest
FROM icepilot.drift_events
GROUP BY table_name, kind
ORDER BY table_name, kind;

-- How much of the log is understood, by day.
SELECT CAST(event_time AS DATE) AS log_day,
  CAST(SUM(understood) AS DOUBLE) / NULLIF(SUM(understood + not_understood), 0) AS understood_share
FROM icepilot.log_summaries
GROUP BY CAST(event_time AS DATE)
ORDER BY log_day;
