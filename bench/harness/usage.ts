import { existsSync, readdirSync } from 'node:fs';
import { readIfPresent } from '#cli/servers';
import type { Processes } from './scenario.js';
import { sleep } from './scope.js';
import { median } from './statistics.js';

/** Linux reports CPU time in hundredths of a second, whatever the kernel's own tick. */
const TICK_US = 10_000;
const QUIET_WINDOW_MS = 200;

export const HAS_PROC = existsSync('/proc/self/stat');

/** A figure for each label. It is empty on a system without /proc. */
export type Usage = Record<string, number>;

export function sum(values: readonly number[]): number {
  return values.reduce((soFar, value) => soFar + value, 0);
}

export function total(usage: Usage): number {
  return sum(Object.values(usage));
}

function mapValues(values: Usage, change: (value: number, label: string) => number): Usage {
  return Object.fromEntries(Object.entries(values).map(([label, value]) => [label, change(value, label)]));
}

/** Exact, where ticks would round a hundred lightly used backends down to nothing. It omits threads that have ended. */
function scheduledUs(pid: number): number {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    return sum(threads.map((id) => parseInt(readIfPresent(`/proc/${pid}/task/${id}/schedstat`) ?? '') || 0)) / 1000;
  } catch {
    // The process has just ended.
    return 0;
  }
}

/** CPU time so far. A process counts with its unlabelled children, alive or ended, such as PostgreSQL's backends. */
function readCpuUs(processes: Processes): Usage {
  if (!HAS_PROC) return {};
  const labels = new Map(Object.entries(processes).map(([label, pid]) => [pid, label]));
  const usage = mapValues(processes, () => 0);
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    const stat = readIfPresent(`/proc/${pid}/stat`) ?? '';
    const fields = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    const parent = fields[1]!;
    const label = labels.get(pid) ?? (parent === process.pid ? undefined : labels.get(parent));
    if (!label) continue;
    const [own, endedChildren] = [sum(fields.slice(11, 13)), sum(fields.slice(13, 15))];
    usage[label]! += Math.max(own * TICK_US, scheduledUs(pid)) + endedChildren * TICK_US;
  }
  return usage;
}

/** Returns a function that gives the CPU time used since this call. */
export function watchCpuUs(processes: Processes): () => Usage {
  const before = readCpuUs(processes);
  return () => mapValues(readCpuUs(processes), (us, label) => us - before[label]!);
}

export function divided(usage: Usage, by: number): Usage {
  return mapValues(usage, (value) => value / by);
}

export function medianUsage(samples: readonly Usage[]): Usage {
  return mapValues(samples[0]!, (_first, label) => median(samples.map((sample) => sample[label]!)));
}

export function residentMb(processes: Processes): Usage {
  return mapValues(processes, (pid, label) => {
    const kib = /^VmRSS:\s*(\d+)/m.exec(readIfPresent(`/proc/${pid}/status`) ?? '')?.[1];
    if (!kib) throw new Error(`The ${label} process has ended.`);
    return (Number(kib) * 1024) / 1e6;
  });
}

/** Lets what a round left behind, such as a vacuum or a log rewrite, end before the next. It waits 5 s at most. */
export async function settle(pids: readonly number[]): Promise<void> {
  const processes = Object.fromEntries(pids.map((pid) => [pid, pid]));
  for (let waitedMs = 0; waitedMs < 5000; waitedMs += QUIET_WINDOW_MS) {
    const used = watchCpuUs(processes);
    await sleep(QUIET_WINDOW_MS);
    if (total(used()) <= 0.15 * QUIET_WINDOW_MS * 1000) return;
  }
}
