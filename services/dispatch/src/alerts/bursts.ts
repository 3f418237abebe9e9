import { LRUCache } from 'lru-cache';
import type { WorkspaceRefusalCount } from '#libs/messages';
import { MINUTE_MS, sourceKey } from '#libs/model';
import type { Burst } from './rules.js';

const BURST_COUNT = 10;
const BURST_MS = 5 * MINUTE_MS;
const MAX_TALLIES = 10_000;

interface Tally {
  workspaceId: string;
  /** The latest reports, no more than it takes to make a burst. */
  recent: { count: number; atMs: number }[];
  burst?: Burst;
}

/** Finds bursts in the gateways' reports of refusals, for each source and cause. */
export class Bursts {
  private readonly tallies = new LRUCache<string, Tally>({ max: MAX_TALLIES });

  add(report: WorkspaceRefusalCount, nowMs: number): void {
    const { workspace_id, cause, count, samples, last_at: _lastAt, ...source } = report;
    // A repeat is counted too, but its sender was answered with a success.
    if (!samples.some(({ status }) => status >= 400)) return;
    const key = `${workspace_id} ${sourceKey(source)} ${cause}`;
    const tally = this.tallies.get(key) ?? { workspaceId: workspace_id, recent: [] };
    this.tallies.set(key, tally);
    tally.recent = [...tally.recent, { count, atMs: nowMs }]
      .filter(({ atMs }) => nowMs - atMs < BURST_MS)
      .slice(-BURST_COUNT);
    const total = tally.recent.reduce((sum, each) => sum + each.count, 0);
    if (total >= BURST_COUNT) tally.burst = { source, cause, count: total, atMs: nowMs };
  }

  /** The bursts of the last few minutes, by workspace. */
  current(nowMs: number): Map<string, Burst[]> {
    const found = new Map<string, Burst[]>();
    for (const { workspaceId, burst } of this.tallies.values()) {
      if (burst && nowMs - burst.atMs < BURST_MS) found.set(workspaceId, [...(found.get(workspaceId) ?? []), burst]);
    }
    return found;
  }
}
