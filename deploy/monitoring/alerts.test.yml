# For `promtool test rules`. Each alert must be silent at 20 minutes and fire at 40.
rule_files: [alerts.yml]
tests:
  - name: a service that vanishes
    interval: 1m
    input_series:
      - { series: 'hookwell_ready{component="ingest"}', values: '1x60' }
      - { series: 'hookwell_ready{component="dispatch"}', values: '1x60' }
      - { series: 'hookwell_ready{component="subscriptions"}', values: '1x60' }
      - { series: 'hookwell_ready{component="receipts"}', values: '1x60' }
      - { series: 'hookwell_ready{component="evidence"}', values: '1x20' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellServiceMissing }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{component="evidence",alertname="HookwellServiceMissing",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: the last ready replica
    interval: 1m
    input_series:
      - { series: 'hookwell_ready{component="ingest",instance="a"}', values: '0x60' }
      - { series: 'hookwell_ready{component="ingest",instance="b"}', values: '1x20 0x40' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellNotReady }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{component="ingest",alertname="HookwellNotReady",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a tenth of the answers are 503
    interval: 1m
    input_series:
      - { series: 'hookwell_gateway_responses_total{status="200"}', values: '0+1000x60' }
      - { series: 'hookwell_gateway_responses_total{status="503"}', values: '0+1x20 120+100x40' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellUnavailable }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellUnavailable",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: answers slow down
    interval: 1m
    input_series:
      - { series: 'hookwell_gateway_duration_seconds_bucket{le="1"}', values: '0+100x20 2050+50x40' }
      - { series: 'hookwell_gateway_duration_seconds_bucket{le="2.5"}', values: '0+100x60' }
      - { series: 'hookwell_gateway_duration_seconds_bucket{le="+Inf"}', values: '0+100x60' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellSlow }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellSlow",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a busy queue, then evidence vanishes
    interval: 1m
    input_series:
      - { series: 'hookwell_intake_batches', values: '3x60' }
      - { series: 'hookwell_commit_duration_seconds_count', values: '0+100x20' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellIntakeStuck }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellIntakeStuck",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: INTAKE fills
    interval: 1m
    input_series:
      - { series: 'hookwell_intake_fill_ratio', values: '0+0.02x50' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellIntakeFilling }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellIntakeFilling",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a busy reader stops, beside an idle one
    interval: 1m
    input_series:
      - { series: 'hookwell_ledger_lag_entries{reader="receipts"}', values: '5x60' }
      - { series: 'hookwell_ledger_position_entries{reader="receipts"}', values: '0+100x20 2000x40' }
      - { series: 'hookwell_ledger_lag_entries{reader="dispatch"}', values: '0x60' }
      - { series: 'hookwell_ledger_position_entries{reader="dispatch"}', values: '7x60' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellReaderStuck }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{reader="receipts",alertname="HookwellReaderStuck",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a spike passes, and then a reader falls behind
    interval: 1m
    input_series:
      - { series: 'hookwell_ledger_lag_entries{reader="receipts"}', values: '0x15 90000x4 0 90000x40' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellReaderBehind }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{reader="receipts",alertname="HookwellReaderBehind",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: two replicas report one backlog
    interval: 1m
    input_series:
      - { series: 'hookwell_run_backlog{status="queued",instance="a"}', values: '6000x20 12000x40' }
      - { series: 'hookwell_run_backlog{status="queued",instance="b"}', values: '6000x20 12000x40' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellRunBacklog }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellRunBacklog",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: retries, and then a failure
    interval: 1m
    input_series:
      - { series: 'hookwell_run_changes_total{status="retrying"}', values: '0+5x60' }
      - { series: 'hookwell_run_changes_total{status="failed"}', values: '0x35 1x25' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellRunsFailing }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellRunsFailing",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a key passes three days
    interval: 1m
    input_series:
      - { series: 'hookwell_next_key_expiry_seconds', values: '261000-60x60' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellKeyExpiring }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellKeyExpiring",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a key expires
    interval: 1m
    input_series:
      - { series: 'hookwell_expired_keys', values: '0x20 1x40' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellKeyExpired }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellKeyExpired",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: a disk that fills
    interval: 1m
    input_series:
      - { series: 'hookwell_disk_free_ratio', values: '0.5x35 0.05x25' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellDiskLow }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellDiskLow",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: one body over the cap
    interval: 1m
    input_series:
      - { series: 'hookwell_deliveries_total{outcome="body_too_large"}', values: '0x35 1x25' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellBodiesTooLarge }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellBodiesTooLarge",alertstate="firing"})
        exp_samples: [{ value: 1 }]

  - name: one delivery set aside
    interval: 1m
    input_series:
      - { series: 'hookwell_set_aside_total{what="fact"}', values: '0x35 1x25' }
    alert_rule_test:
      - { eval_time: 20m, alertname: HookwellSetAside }
    promql_expr_test:
      - eval_time: 40m
        expr: count(ALERTS{alertname="HookwellSetAside",alertstate="firing"})
        exp_samples: [{ value: 1 }]
