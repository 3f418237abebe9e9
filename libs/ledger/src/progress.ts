import type { Metrics } from '#libs/runtime';
import { allHeads, type LedgerSource } from './source.js';

/** A reader's stored position in each workspace. */
export type StoredPositions = () => Promise<Map<string, number>>;

function total(positions: Iterable<number>): number {
  return [...positions].reduce((sum, position) => sum + position, 0);
}

/** Registers gauges of each reader's position and lag. They read the database, so that every replica reports a reader that is stuck or has no leader. */
export function reportProgress(metrics: Metrics, source: LedgerSource, readers: Record<string, StoredPositions>): void {
  const each = async (measure: (at: Map<string, number>) => number): Promise<Record<string, number>> => {
    const measured = Object.entries(readers).map(async ([name, read]) => [name, measure(await read())] as const);
    return Object.fromEntries(await Promise.all(measured));
  };
  metrics.gauge('hookwell_ledger_position_entries', () => each((at) => total(at.values())));
  metrics.gauge('hookwell_ledger_lag_entries', async () => {
    const heads = await allHeads(source);
    return each((at) => total(heads.map(([workspaceId, head]) => Math.max(head - (at.get(workspaceId) ?? 0), 0))));
  });
}
