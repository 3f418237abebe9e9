import { pause } from '#libs/runtime';

const PROBE_MS = 5;
const BUSY_UTILIZATION = 0.3;

/** Leaves a scan about a seventh of a busy process's time. */
const REST_FACTOR = 6;

/** After a step that took `stepMs`, gives way to the process's other work, such as admitting deliveries, if it has any. */
export async function restIfBusy(stepMs: number, signal: AbortSignal): Promise<void> {
  const before = performance.eventLoopUtilization();
  await pause(Math.max(PROBE_MS, stepMs / 10), signal);
  if (performance.eventLoopUtilization(before).utilization > BUSY_UTILIZATION)
    await pause(REST_FACTOR * stepMs, signal);
}
