# `spec` is also a plain Prometheus rule file. docs/monitoring.md says what to do about each alert.
# An install is a namespace and a job: every rule keeps both, so that two are never added up.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: intentry
spec:
  groups:
    - name: intentry-health
      rules:
        - record: intentry:installs # one whose pods have all gone is remembered for a day
          expr: group by (namespace, job) (up{job=~"intentry.*"} or last_over_time(intentry_processes[1d]))
        - alert: IntentryDetectDown
          expr: |
            intentry:installs unless on (namespace, job) intentry_processes{kind="detect"} > 0
              or absent(intentry:installs)
          for: 2m
          labels: { severity: critical }
          annotations: { summary: No process is answering /detect. }
        - alert: IntentryWorkerDown
          expr: intentry:installs unless on (namespace, job) intentry_processes{kind="worker"} > 0
          for: 10m
          labels: { severity: warning }
          annotations: { summary: No worker is running jobs or review. }
        - alert: IntentryErrors
          expr: |
            sum by (namespace, job, bot, route) (rate(intentry_requests_total{status=~"5..", route!="/readyz"}[5m]))
              / sum by (namespace, job, bot, route) (rate(intentry_requests_total[5m])) > 0.01
          for: 10m
          labels: { severity: critical }
          annotations: { summary: "Over 1% of requests to {{ $labels.route }} fail{{ with $labels.bot }} for {{ . }}{{ end }}." }
        - alert: IntentryDetectSlow
          expr: |
            histogram_quantile(0.99, sum by (namespace, job, le) (
              rate(intentry_request_seconds_bucket{route=~"/detect|/model/parse"}[5m])
            )) > 0.25
          for: 10m
          labels: { severity: warning }
          annotations: { summary: Detection's p99 is over 250 ms. }
        - alert: IntentryShedding
          expr: sum by (namespace, job, queue) (rate(intentry_shed_total[5m])) > 0
          for: 10m
          labels: { severity: warning }
          annotations: { summary: "The {{ $labels.queue }} queue keeps overflowing." }
        - alert: IntentryModelRefused
          expr: max by (namespace, job, bot) (intentry_model_refused) == 1
          for: 5m
          labels: { severity: warning }
          annotations: { summary: "A model of {{ $labels.bot }} cannot be loaded. Any earlier one is still served." }
        - alert: IntentryModelsDiffer
          expr: count by (namespace, job, bot) (sum by (namespace, job, bot, version) (intentry_model_info) > 0) > 1
          for: 15m
          labels: { severity: warning }
          annotations: { summary: "Replicas serve different models of {{ $labels.bot }}." }
        - alert: IntentryJobFailed
          # The second half catches a series that begins with its first failure.
          expr: |
            sum by (namespace, job, bot, kind) (
              increase(intentry_jobs_total{state="failed"}[1h]) > 0
              or (
                intentry_jobs_total{state="failed"} > 0
                unless intentry_jobs_total{state="failed"} offset 1h
              )
            )
          labels: { severity: warning }
          annotations: { summary: "A {{ $labels.kind }} job of {{ $labels.bot }} failed." }
        - alert: IntentryCaptureDropping
          expr: |
            sum by (namespace, job, bot) (rate(intentry_captured_dropped_total[15m]))
              > 0.05 * sum by (namespace, job, bot) (rate(intentry_captured_messages_total[15m]))
          for: 30m
          labels: { severity: warning }
          annotations: { summary: "Captured messages of {{ $labels.bot }} are not reaching the worker." }
    - name: intentry-quality
      rules:
        - alert: IntentryManyUnhandled
          expr: |
            sum by (namespace, job, bot) (rate(intentry_results_total{status!="known"}[1h]))
              / sum by (namespace, job, bot) (rate(intentry_results_total[1h])) > 0.3
            and sum by (namespace, job, bot) (increase(intentry_results_total[1h])) > 200
          for: 1h
          labels: { severity: warning }
          annotations: { summary: "Over 30% of the messages to {{ $labels.bot }} get no intent." }
        - alert: IntentryDrift
          expr: avg by (namespace, job, bot) (intentry_drift > 0) > 0.25
          for: 6h
          labels: { severity: info }
          annotations: { summary: "Messages to {{ $labels.bot }} are spread very differently from its training data." }
        - alert: IntentryModelOld
          expr: time() - min by (namespace, job, bot) (intentry_model_created_timestamp_seconds != 0) > 90 * 86400
          labels: { severity: info }
          annotations: { summary: "The model of {{ $labels.bot }} is over 90 days old." }
        - alert: IntentryDiscoveryOverdue
          # The time is 0 if there never was one, which counts once the bot has had a model as long.
          expr: |
            time() - max by (namespace, job, bot) (intentry_last_discovery_timestamp_seconds) > 8 * 86400
            and on (namespace, job, bot) intentry_model_created_timestamp_seconds != 0
            and on (namespace, job, bot) (
              intentry_last_discovery_timestamp_seconds != 0
              or intentry_model_created_timestamp_seconds offset 8d != 0
            )
          labels: { severity: info }
          annotations: { summary: "No discovery job of {{ $labels.bot }} has succeeded for 8 days." }
        - alert: IntentryReviewBacklog
          expr: max by (namespace, job, bot) (intentry_review_backlog) > 25
          for: 3d
          labels: { severity: info }
          annotations: { summary: "Over 25 candidates of {{ $labels.bot }} have awaited review for 3 days." }
        - alert: IntentryLivePrecisionLow
          # The upper bound, so that a few unlucky labels raise no alarm.
          expr: max by (namespace, job, bot) (intentry_live_quality{measure="precision", bound="high"}) < 0.85
          for: 1h
          labels: { severity: warning }
          annotations: { summary: "Under 85% of the intents that {{ $labels.bot }} gives on live traffic are right." }
        - alert: IntentryChangesPending
          expr: max by (namespace, job, bot) (intentry_pending_changes) > 0
          for: 3d
          labels: { severity: info }
          annotations: { summary: "Changes to {{ $labels.bot }} have waited 3 days for a new model." }
