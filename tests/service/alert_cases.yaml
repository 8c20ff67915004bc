# For `promtool test rules`. Each alert is silent at first, and fires once its cause has lasted.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: processes stop
    interval: 1m
    input_series:
      - { series: 'intentry_processes{kind="detect"}', values: 2x10 stale }
      - { series: 'intentry_processes{kind="worker"}', values: 1x10 stale }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 10m, exp_samples: [] }
      - expr: &firing count by (alertname, bot, route, queue, kind) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="IntentryDetectDown"}', value: 1 }
          - { labels: '{alertname="IntentryWorkerDown"}', value: 1 }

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
      - { series: 'intentry_drift{bot="bank"}', values: 0.01x600 }
      - { series: 'intentry_drift{bot="shop"}', values: 0.05x120 0.4x480 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 2h, exp_samples: [] }
      - expr: *firing
        eval_time: 9h
        exp_samples:
          - { labels: '{alertname="IntentryManyUnhandled", bot="shop"}', value: 1 }
          - { labels: '{alertname="IntentryDrift", bot="shop"}', value: 1 }

  - name: nobody reviews
    interval: 5m
    input_series:
      - { series: 'intentry_processes{kind="detect"}', values: 2x900 }
      - { series: 'intentry_processes{kind="worker"}', values: 1x900 }
      - { series: 'intentry_review_backlog{bot="shop"}', values: 3 3 40x900 }
    promql_expr_test:
      - { expr: *firing, eval_time: 2d, exp_samples: [] }
      - expr: *firing
        eval_time: 3d1h
        exp_samples:
          - { labels: '{alertname="IntentryReviewBacklog", bot="shop"}', value: 1 }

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
