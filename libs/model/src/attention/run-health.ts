import type { Receipt } from '../records.js';

/** Fewer are a hiccup that the retries are there for. */
const FAILURES_IN_A_ROW = 3;

/** Enough to show that a worker is missed, and few enough to keep the record small. */
const KEPT_GIVEN_BACK = 100;

/** A run that failed for good or for the third time, or a routine's third failed attempt in a row. */
export interface RunFailure {
  run_id: string;
  run_status: 'retrying' | 'failed';
  attempts: number;
  atMs: number;
  /** A run of the routine has succeeded since. */
  recovered: boolean;
}

/** How one routine's latest attempts went. */
export interface RunHealth {
  /** When a run was last taken, ended or put back in the queue. */
  changedAtMs: number;
  failuresInARow: number;
  failure?: RunFailure;
  /** The latest runs that a worker has given back, and that none has taken since. */
  givenBack?: string[];
}

/** Folds one revision of a run into its routine's health. Revisions come in the ledger's order. */
export function evolveHealth(
  health: RunHealth | undefined,
  { run_id, run_status, attempts, reason }: Pick<Receipt, 'run_id' | 'run_status' | 'attempts' | 'reason'>,
  atMs: number,
): RunHealth {
  let { failuresInARow, failure } = health ?? { failuresInARow: 0 };
  if (run_status === 'succeeded') {
    failuresInARow = 0;
    if (failure?.recovered === false) failure = { ...failure, recovered: true };
  } else if (run_status === 'failed' || (run_status === 'retrying' && reason !== 'given_back')) {
    failuresInARow++;
    const isWorse = failure?.run_status === 'failed' && !failure.recovered;
    if (run_status === 'failed' || (Math.max(failuresInARow, attempts) >= FAILURES_IN_A_ROW && !isWorse))
      failure = { run_id: run_id!, run_status, attempts, atMs, recovered: false };
  }
  let givenBack = health?.givenBack?.filter((id) => id !== run_id);
  if (reason === 'given_back') givenBack = [...(givenBack ?? []), run_id!].slice(-KEPT_GIVEN_BACK);
  return { changedAtMs: atMs, failuresInARow, failure, givenBack: givenBack?.length ? givenBack : undefined };
}
