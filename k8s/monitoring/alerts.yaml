# Prometheus rules. For the Prometheus Operator, this is the spec of a PrometheusRule.
groups:
  - name: icepilot
    rules:
      - alert: IcepilotDown
        expr: >-
          absent(flink_jobmanager_job_lastCheckpointFullSize{job_name=~"icepilot.*"})
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: No icepilot job reports metrics.
          runbook: docs/runbook.md#the-job-is-down-or-keeps-restarting
      - alert: IcepilotRestarting
        expr: >-
          sum by (job_name) (increase(flink_jobmanager_job_numRestarts{job_name=~"icepilot.*"}[30m])) > 3
        labels:
          severity: warning
        annotations:
          summary: The job has restarted over three times in half an hour.
          runbook: docs/runbook.md#the-job-is-down-or-keeps-restarting
      - alert: IcepilotNoCheckpoints
        expr: >-
          sum by (job_name) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints{job_name=~"icepilot.*"}[15m])) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No checkpoint has completed for a quarter of an hour, so no output is visible.
          runbook: docs/runbook.md#checkpoints-fail
      - alert: IcepilotLagging
        expr: >-
          sum by (job_name) (flink_taskmanager_job_task_operator_pendingRecords{job_name=~"icepilot.*", operator_name=~".*query_log.*"}) > 100000 and sum by (job_name) (deriv(flink_taskmanager_job_task_operator_pendingRecords{job_name=~"icepilot.*", operator_name=~".*query_log.*"}[15m])) >= 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Over 100,000 events are unread, and the job is not catching up.
          runbook: docs/runbook.md#the-job-lags
      - alert: IcepilotCatalogAway
        expr: >-
          sum by (job_name) (flink_taskmanager_job_task_operator_log_catalog_away{job_name=~"icepilot.*"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The job is waiting for the catalog or its storage.
          runbook: docs/runbook.md#the-job-lags
      - alert: IcepilotNoQueries
        expr: >-
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_log_records{job_name=~"icepilot.*"}[6h])) == 0
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: No event has arrived for half a day.
          runbook: docs/runbook.md#no-advice-arrives
      - alert: IcepilotDeadLetters
        expr: >-
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_log_dead_letters{job_name=~"icepilot.*"}[1h])) > 10 + 0.2 * sum by (job_name) (increase(flink_taskmanager_job_task_operator_log_records{job_name=~"icepilot.*"}[1h]))
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Over a fifth of the events become dead letters.
          runbook: docs/runbook.md#dead-letters-pile-up
      - alert: IcepilotReviewsFailing
        expr: >-
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_reviews_failed{job_name=~"icepilot.*"}[3h])) > 2
        labels:
          severity: warning
        annotations:
          summary: Some table cannot be reviewed.
          runbook: docs/runbook.md#one-table-gets-no-advice
      - alert: IcepilotReviewsBehind
        expr: >-
          min_over_time(flink_taskmanager_job_task_operator_reviews_waiting{job_name=~"icepilot.*"}[3h]) > 0
        for: 3h
        labels:
          severity: warning
        annotations:
          summary: Tables have been waiting for a review without a break.
          runbook: docs/runbook.md#reviews-fall-behind
      - alert: IcepilotRewritesFailing
        expr: >-
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_rewrites_failed{job_name=~"icepilot.*"}[24h])) > 2 + sum by (job_name) (increase(flink_taskmanager_job_task_operator_rewrites_done{job_name=~"icepilot.*"}[24h]))
        labels:
          severity: info
        annotations:
          summary: More requests fail or expire than are carried out.
          runbook: docs/runbook.md#requests-are-not-carried-out
      - alert: IcepilotSinkUpkeepFailing
        expr: >-
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_sink_upkeep_failed{job_name=~"icepilot.*"}[6h])) > 3
        labels:
          severity: warning
        annotations:
          summary: The sink tables are not being compacted.
          runbook: docs/runbook.md#the-sink-tables-grow
