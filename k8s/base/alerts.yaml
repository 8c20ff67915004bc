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
            sum by (bot, route) (rate(intentry_requests_total{status=~"5..", route!="/readyz"}[5m]))
              / sum by (bot, route) (rate(intentry_requests_total[5m])) > 0.01
          for: 10m
          labels: { severity: critical }
          annotations: { summary: "Over 1% of requests to {{ $labels.route }} fail{{ with $labels.bot }} for {{ . }}{{ end }}." }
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
          expr: max by (bot) (intentry_model_refused) == 1
          for: 5m
          labels: { severity: warning }
          annotations: { summary: "A model of {{ $labels.bot }} cannot be loaded. Any earlier one is still served." }
        - alert: IntentryModelsDiffer
          expr: count by (bot) (sum by (bot, version) (intentry_model_info) > 0) > 1
          for: 15m
          labels: { severity: warning }
          annotations: { summary: "Replicas serve different models of {{ $labels.bot }}." }
        - alert: IntentryJobFailed
          # The second half catches a series that begins with its first failure.
          expr: |
            sum by (bot, kind) (
              increase(intentry_jobs_total{state="failed"}[1h]) > 0
              or (
                intentry_jobs_total{state="failed"} > 0
                unless intentry_jobs_total{state="failed"} offset 1h
              )
            )
          labels: { severity: warning }
          annotations: { summary: "A {{ $labels.kind }} job of {{ $labels.bot }} failed." }
    - name: intentry-quality
      rules:
        - alert: IntentryManyUnhandled
          expr: |
            sum by (bot) (rate(intentry_results_total{status!="known"}[1h]))
              / sum by (bot) (rate(intentry_results_total[1h])) > 0.3
            and sum by (bot) (increase(intentry_results_total[1h])) > 200
          for: 1h
          labels: { severity: warning }
          annotations: { summary: "Over 30% of the messages to {{ $labels.bot }} get no intent." }
        - alert: IntentryDrift
          expr: avg by (bot) (intentry_drift > 0) > 0.25
          for: 6h
          labels: { severity: info }
          annotations: { summary: "Messages to {{ $labels.bot }} are spread very differently from its training data." }
        - alert: IntentryModelOld
          expr: time() - min by (bot) (intentry_model_created_timestamp_seconds != 0) > 90 * 86400
          labels: { severity: info }
          annotations: { summary: "The model of {{ $labels.bot }} is over 90 days old." }
        - alert: IntentryDiscoveryOverdue
          expr: time() - max by (bot) (intentry_last_discovery_timestamp_seconds != 0) > 8 * 86400
          labels: { severity: info }
          annotations: { summary: "No discovery job of {{ $labels.bot }} has succeeded for 8 days." }
        - alert: IntentryReviewBacklog
          expr: max by (bot) (intentry_review_backlog) > 25
          for: 3d
          labels: { severity: info }
          annotations: { summary: "Over 25 candidates of {{ $labels.bot }} have awaited review for 3 days." }
