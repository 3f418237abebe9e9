export interface Definition {
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  /**
   * A second label, after `component`. Its values come from a closed set in the code, never from a request or the
   * configuration.
   */
  label?: string;
}

/** Every metric. */
export const METRICS = {
  hookwell_gateway_responses_total: { type: 'counter', label: 'status', help: 'Answers to senders, by HTTP status.' },
  hookwell_gateway_duration_seconds: { type: 'histogram', help: "From a request's headers to its answer." },
  hookwell_deliveries_total: {
    type: 'counter',
    label: 'outcome',
    help: 'What became of deliveries to known sources: admitted, duplicate, or the cause of a refusal.',
  },
  hookwell_receipts_total: { type: 'counter', label: 'result', help: 'First receipts: started, ignored or recorded.' },
  hookwell_run_changes_total: {
    type: 'counter',
    label: 'status',
    help: 'Changes of HTTP and pull runs that reached the ledger, by their new status.',
  },
  hookwell_commit_duration_seconds: { type: 'histogram', help: 'How long a commit to the ledger takes.' },
  hookwell_set_aside_total: {
    type: 'counter',
    label: 'what',
    help: 'What could not be processed: a fact on INTAKE, or a whole message.',
  },
  hookwell_intake_batches: { type: 'gauge', help: 'Messages that wait in INTAKE and its bulk queue.' },
  hookwell_intake_fill_ratio: {
    type: 'gauge',
    help: 'The share in use of INTAKE or its bulk queue, whichever is fuller. At 1 it takes no more.',
  },
  hookwell_ledger_lag_entries: {
    type: 'gauge',
    label: 'reader',
    help: 'Ledger entries that a follower or a publisher has yet to handle, over all workspaces.',
  },
  hookwell_ledger_position_entries: { type: 'gauge', label: 'reader', help: 'Ledger entries that it has handled.' },
  hookwell_run_backlog: { type: 'gauge', label: 'status', help: 'Runs that are queued, running or retrying.' },
  hookwell_expired_keys: { type: 'gauge', help: 'Subscriptions whose current key has expired.' },
  hookwell_next_key_expiry_seconds: { type: 'gauge', help: 'Until the next key under key_policy expire ends.' },
  hookwell_disk_free_ratio: { type: 'gauge', help: "The share of the private servers' disk that is free." },
  hookwell_ready: { type: 'gauge', help: '1 while the service has all that it needs, as in /readyz.' },
  process_cpu_seconds_total: { type: 'counter', help: "The process's CPU time." },
  process_resident_memory_bytes: { type: 'gauge', help: "The process's resident memory." },
} as const satisfies Record<string, Definition>;

export type MetricName = keyof typeof METRICS;
