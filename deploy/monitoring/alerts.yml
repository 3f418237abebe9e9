# For one installation. With several in one Prometheus, add the label that tells them apart to each `by`.
groups:
  - name: hookwell
    rules:
      - alert: HookwellServiceMissing
        expr: |
          absent(hookwell_ready{component="ingest"})
          or absent(hookwell_ready{component="evidence"})
          or absent(hookwell_ready{component="dispatch"})
          or absent(hookwell_ready{component="subscriptions"})
          or absent(hookwell_ready{component="receipts"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.component }} answers a scrape.'

      - alert: HookwellNotReady
        expr: max by (component) (hookwell_ready) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.component }} is ready. Its /readyz says what it is waiting for.'

      - alert: HookwellUnavailable
        expr: |
          sum(rate(hookwell_gateway_responses_total{status="503"}[5m]))
          / sum(rate(hookwell_gateway_responses_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Senders are getting 503. "outcome" in hookwell_deliveries_total has the cause.'

      - alert: HookwellSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(hookwell_gateway_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'One answer in a hundred takes over a second. At 2.5 s, senders get 503.'

      - alert: HookwellIntakeStuck
        expr: |
          max(hookwell_intake_batches) > 0
          unless sum(rate(hookwell_commit_duration_seconds_count[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: 'Deliveries wait in INTAKE and nothing is being committed. Look at PostgreSQL and evidence.'

      - alert: HookwellIntakeFilling
        expr: max(hookwell_intake_fill_ratio) > 0.5
        labels: { severity: critical }
        annotations:
          summary: 'INTAKE is over half full. Once it is full, a delivery is lost unless its sender retries.'

      - alert: HookwellSetAside
        expr: sum(increase(hookwell_set_aside_total[1h])) > 0
        labels: { severity: critical }
        annotations:
          summary: 'Something on INTAKE could not be processed. GET /api/v1/set-aside names it.'

      - alert: HookwellReaderStuck
        expr: |
          max by (reader) (hookwell_ledger_lag_entries) > 0
          unless max by (reader) (changes(hookwell_ledger_position_entries[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.reader }} is behind the ledger and is not moving.'

      - alert: HookwellReaderBehind
        expr: max by (reader) (hookwell_ledger_lag_entries) > 50000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.reader }} cannot keep up with the ledger.'

      - alert: HookwellRunBacklog
        expr: sum(max by (status) (hookwell_run_backlog)) > 10000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Over 10,000 runs are waiting. A target is down, a routine is on hold, or workers are too few.'

      - alert: HookwellRunsFailing
        expr: sum(increase(hookwell_run_changes_total{status="failed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Runs have failed for good. They can be retried once the cause is mended.'

      - alert: HookwellKeyExpiring
        expr: min(hookwell_next_key_expiry_seconds) < 3 * 86400
        labels: { severity: warning }
        annotations:
          summary: "A subscription's key expires within 3 days. Rotate it."

      - alert: HookwellKeyExpired
        expr: max(hookwell_expired_keys) > 0
        labels: { severity: critical }
        annotations:
          summary: "A subscription's key has expired, so its deliveries are held. Rotate it, and release them."

      - alert: HookwellDiskLow
        expr: min(hookwell_disk_free_ratio) < 0.1
        labels: { severity: warning }
        annotations:
          summary: "The data folder's disk is over 90% full. Events are refused once it is full."

      - alert: HookwellBodiesTooLarge
        expr: sum(increase(hookwell_deliveries_total{outcome="body_too_large"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Bodies over the cap were refused. If a vendor sent them, raise max_body_bytes on its source.'
