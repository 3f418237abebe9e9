import { Cron, CronPattern } from 'croner';

export interface Schedule {
  type: 'schedule';
  cron: string;
  timezone: string;
}

const mode = '5-or-6-parts';

/** The first tick after this time. Undefined if there is none. */
export function nextTickMs({ cron, timezone }: Schedule, afterMs: number): number | undefined {
  return new Cron(cron, { timezone, mode }).nextRun(new Date(afterMs))?.getTime();
}

function throws(attempt: () => unknown): boolean {
  try {
    attempt();
    return false;
  } catch {
    return true;
  }
}

export function scheduleProblem(schedule: Schedule, nowMs: number): string | undefined {
  if (throws(() => new Intl.DateTimeFormat('en', { timeZone: schedule.timezone }))) {
    return 'timezone must be an IANA name, such as Europe/Berlin or UTC';
  }
  // `Cron` alone would also take a date, and fire once.
  if (throws(() => new CronPattern(schedule.cron, undefined, { mode })) || throws(() => nextTickMs(schedule, nowMs))) {
    return 'cron must be five fields (minute, hour, day, month, weekday) such as "0 9 * * MON-FRI", or six with seconds first';
  }
  return nextTickMs(schedule, nowMs) === undefined ? 'cron names no time that will ever come' : undefined;
}
