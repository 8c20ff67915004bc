# `spec` is also a plain Prometheus rule file. docs/monitoring.md says what to do about each alert.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: intentry
spec:
  groups:
    - name: intentry-health
      rules:
        - alert: IntentryDetectDown
          expr: absent(intentry_processes{kind="detect"} > 0)
          for: 2m
          labels: { severity: critical }
          annotations: { summary: No process is answering /detect. }
        - alert: IntentryWorkerDown
          expr: absent(intentry_processes{kind="worker"} > 0)
          for: 10m
          labels: { severity: warning }
          annotations: { summary: No worker is running jobs or review. }
        - alert: IntentryErrors
          expr: |
            sum by (route) (rate(intentry_requests_total{status=~"5..", route!="/readyz"}[5m]))
              / sum by (route) (rate(intentry_requests_total[5m])) > 0.01
          for: 10m
          labels: { severity: critical }
          annotations: { summary: "Over 1% of requests to {{ $labels.route }} fail." }
        - alert: IntentryDetectSlow
          expr: |
            histogram_quantile(0.99, sum by (le) (
              rate(intentry_request_seconds_bucket{route=~"/detect|/model/parse"}[5m])
            )) > 0.25
          for: 10m
          labels: { severity: warning }
          annotations: { summary: Detection's p99 is over 250 ms. }
        - alert: IntentryShedding
          expr: sum by (queue) (rate(intentry_shed_total[5m])) > 0
          for: 10m
          labels: { severity: warning }
          annotations: { summary: "The {{ $labels.queue }} queue keeps overflowing." }
        - alert: IntentryModelRefused
          expr: max(intentry_model_refused) == 1
          for: 5m
          labels: { severity: warning }
          annotations: { summary: A new model cannot be loaded. The earlier one is still served. }
        - alert: IntentryModelsDiffer
          expr: count(sum by (version) (intentry_model_info) > 0) > 1
          for: 15m
          labels: { severity: warning }
          annotations: { summary: Replicas serve different models. }
        - alert: IntentryJobFailed
          # The second half catches a series that begins with its first failure.
          expr: |
            sum by (kind) (
              increase(intentry_jobs_total{state="failed"}[1h]) > 0
              or (
                intentry_jobs_total{state="failed"} > 0
                unless intentry_jobs_total{state="failed"} offset 1h
              )
            )
          labels: { severity: warning }
          annotations: { summary: "A {{ $labels.kind }} job failed." }
    - name: intentry-quality
      rules:
        - alert: IntentryManyUnhandled
          expr: |
            sum(rate(intentry_results_total{status!="known"}[1h]))
              / sum(rate(intentry_results_total[1h])) > 0.3
            and sum(increase(intentry_results_total[1h])) > 200
          for: 1h
          labels: { severity: warning }
          annotations: { summary: Over 30% of messages get no intent. }
        - alert: IntentryDrift
          expr: avg(intentry_drift > 0) > 0.25
          for: 6h
          labels: { severity: info }
          annotations: { summary: Messages are spread very differently from the training data. }
        - alert: IntentryModelOld
          expr: time() - min(intentry_model_created_timestamp_seconds != 0) > 90 * 86400
          labels: { severity: info }
          annotations: { summary: The model is over 90 days old. }
        - alert: IntentryDiscoveryOverdue
          expr: time() - max(intentry_last_discovery_timestamp_seconds != 0) > 8 * 86400
          labels: { severity: info }
          annotations: { summary: No discovery job has succeeded for 8 days. }
        - alert: IntentryReviewBacklog
          expr: max(intentry_review_backlog) > 25
          for: 3d
          labels: { severity: info }
          annotations: { summary: Over 25 candidates have awaited review for 3 days. }
