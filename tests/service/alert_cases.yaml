# For `promtool test rules`. Each alert is silent at first, and fires once its cause has lasted.
rule_files: [rules.yaml]
evaluation_interval: 5m
tests:
  - name: processes stop
    interval: 1m
    input_series:
      - { series: 'intentry_processes{kind="detect"}', values: 2x10 stale }
      - { series: 'intentry_processes{kind="worker"}', values: 1x10 stale }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 10m, exp_samples: [] }
      - expr: &firing count by (alertname, namespace, bot, route, queue, kind) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="IntentryDetectDown"}', value: 1 }
          - { labels: '{alertname="IntentryWorkerDown"}', value: 1 }

  - name: nothing is scraped
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="IntentryDetectDown"}', value: 1 }

  - name: one install's health hides nothing of another's
    interval: 1m
    input_series:
      - { series: 'intentry_processes{namespace="live",job="intentry",kind="detect"}', values: 2x30 }
      - { series: 'intentry_processes{namespace="live",job="intentry",kind="worker"}', values: 1x30 }
      - { series: 'intentry_model_info{namespace="live",job="intentry",bot="shop",version="a"}', values: 2x30 }
      - { series: 'intentry_processes{namespace="test",job="intentry",kind="detect"}', values: 2x30 }
      - { series: 'intentry_model_info{namespace="test",job="intentry",bot="shop",version="b"}', values: 2x30 }
      - { series: 'up{namespace="no-key",job="intentry"}', values: 0x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="IntentryWorkerDown", namespace="test"}', value: 1 }
          - { labels: '{alertname="IntentryDetectDown", namespace="no-key"}', value: 1 }
          - { labels: '{alertname="IntentryWorkerDown", namespace="no-key"}', value: 1 }

  - name: the service degrades
    interval: 1m
    input_series:
      - &detect { series: 'intentry_processes{kind="detect"}', values: 2x600 }
      - &worker { series: 'intentry_processes{kind="worker"}', values: 1x600 }
      - { series: 'intentry_requests_total{bot="shop",route="/detect",status="200"}', values: 0+100x60 }
      - { series: 'intentry_requests_total{bot="shop",route="/detect",status="500"}', values: 0x30 5+5x30 }
      - { series: 'intentry_requests_total{route="/readyz",status="503"}', values: 0+5x60 }
      - { series: 'intentry_request_seconds_bucket{route="/detect",le="0.1"}', values: 0+100x30 3050+50x30 }
      - { series: 'intentry_request_seconds_bucket{route="/detect",le="1.0"}', values: 0+100x60 }
      - { series: 'intentry_request_seconds_bucket{route="/detect",le="+Inf"}', values: 0+100x60 }
      - { series: 'intentry_shed_total{queue="detect"}', values: 0x30 9+9x30 }
      - { series: 'intentry_model_refused{bot="shop"}', values: 0x30 1x30 }
      - { series: 'intentry_model_info{bot="shop",version="a"}', values: 2x60 }
      - { series: 'intentry_model_info{bot="bank",version="c"}', values: 2x60 }
      - { series: 'intentry_model_info{bot="shop",version="b"}', values: 0x30 1x30 }
      - { series: 'intentry_jobs_total{bot="shop",kind="discover",state="done"}', values: 0+1x60 }
      - { series: 'intentry_jobs_total{bot="shop",kind="retrain",state="failed"}', values: _x31 1x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
      - expr: *firing
        eval_time: 55m
        exp_samples:
          - { labels: '{alertname="IntentryErrors", bot="shop", route="/detect"}', value: 1 }
          - { labels: '{alertname="IntentryDetectSlow"}', value: 1 }
          - { labels: '{alertname="IntentryShedding", queue="detect"}', value: 1 }
          - { labels: '{alertname="IntentryModelRefused", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryModelsDiffer", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryJobFailed", bot="shop", kind="retrain"}', value: 1 }

  - name: the users move on
    interval: 1m
    input_series:
      - *detect
      - *worker
      - { series: 'intentry_results_total{bot="shop",status="known"}', values: 0+50x600 }
      - { series: 'intentry_results_total{bot="shop",status="out_of_scope"}', values: 0+2x120 290+50x480 }
      - { series: 'intentry_results_total{bot="bank",status="known"}', values: 0+5000x600 }
      - { series: 'intentry_captured_messages_total{bot="shop"}', values: 0+50x120 6000x480 }
      - { series: 'intentry_captured_dropped_total{bot="shop"}', values: 0+1x120 170+50x480 }
      - { series: 'intentry_live_quality{bot="shop",measure="precision",bound="high"}', values: 0.9x120 0.8x480 }
      - { series: 'intentry_live_quality{bot="bank",measure="precision",bound="high"}', values: 0.99x600 }
      - { series: 'intentry_live_quality{bot="bank",measure="precision",bound="low"}', values: 0.6x600 }
      - { series: 'intentry_drift{bot="bank"}', values: 0.01x600 }
      - { series: 'intentry_drift{bot="shop"}', values: 0.05x120 0.4x480 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 2h, exp_samples: [] }
      - expr: *firing
        eval_time: 9h
        exp_samples:
          - { labels: '{alertname="IntentryManyUnhandled", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryDrift", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryCaptureDropping", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryLivePrecisionLow", bot="shop"}', value: 1 }

  - name: nobody reviews, updates or discovers
    interval: 5m
    input_series:
      - { series: 'intentry_processes{kind="detect"}', values: 2x2400 }
      - { series: 'intentry_processes{kind="worker"}', values: 1x2400 }
      - { series: 'intentry_review_backlog{bot="shop"}', values: 3 3 40x900 }
      - { series: 'intentry_pending_changes{bot="shop"}', values: 0 0 2x900 }
      - { series: 'intentry_model_created_timestamp_seconds{bot="shop"}', values: 1x2400 }
      - { series: 'intentry_last_discovery_timestamp_seconds{bot="shop"}', values: 0x2400 }
      - { series: 'intentry_model_created_timestamp_seconds{bot="young"}', values: 0x2000 1x400 }
      - { series: 'intentry_last_discovery_timestamp_seconds{bot="young"}', values: 0x2400 }
    promql_expr_test:
      - { expr: *firing, eval_time: 2d, exp_samples: [] }
      - expr: *firing
        eval_time: 3d1h
        exp_samples:
          - { labels: '{alertname="IntentryReviewBacklog", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryChangesPending", bot="shop"}', value: 1 }
      - expr: *firing
        eval_time: 8d1h
        exp_samples:
          - { labels: '{alertname="IntentryDiscoveryOverdue", bot="shop"}', value: 1 }

  - name: time passes
    interval: 1m
    input_series: # promtool's clock starts at 0, so these times are before 1970
      - *detect
      - *worker
      - { series: 'intentry_model_created_timestamp_seconds{bot="shop"}', values: -7700000x10 -7800000x10 }
      - { series: 'intentry_last_discovery_timestamp_seconds{bot="shop"}', values: 0x10 -700000x10 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 10m, exp_samples: [] }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="IntentryModelOld", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryDiscoveryOverdue", bot="shop"}', value: 1 }
