import { Cron, CronPattern } from 'croner';

export interface Schedule {
  type: 'schedule';
  cron: string;
  timezone: string;
}

/** `sloppyRanges` reads `0/15` as "every 15 from 0", as Quartz, Spring and Kubernetes do. */
const DIALECT = { mode: '5-or-6-parts', sloppyRanges: true } as const;

const FORM =
  'cron must be five fields (minute, hour, day, month, weekday) such as "0 9 * * MON-FRI", or six with seconds first';

/** People write lists as `MON, FRI`. */
function patternOf(cron: string): string {
  return cron.replace(/,\s+/g, ',');
}

/** The first tick after this time. Undefined if there is none. */
export function nextTickMs({ cron, timezone }: Schedule, afterMs: number): number | undefined {
  return new Cron(patternOf(cron), { timezone, ...DIALECT }).nextRun(new Date(afterMs))?.getTime();
}

function failureOf(attempt: () => unknown): string | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export function scheduleProblem(schedule: Schedule, nowMs: number): string | undefined {
  if (failureOf(() => new Intl.DateTimeFormat('en', { timeZone: schedule.timezone }))) {
    return 'timezone must be an IANA name, such as Europe/Berlin or UTC';
  }
  const pattern = patternOf(schedule.cron);
  // `Cron` alone would also take a date, and fire once.
  const failure =
    failureOf(() => new CronPattern(pattern, undefined, DIALECT)) ?? failureOf(() => nextTickMs(schedule, nowMs));
  if (!failure) return nextTickMs(schedule, nowMs) === undefined ? 'cron names no time that will ever come' : undefined;
  const fields = pattern.trim().split(/\s+/).length;
  return fields === 5 || fields === 6
    ? `cron has a field that cannot be read: ${failure.replace(/^CronPattern: /, '')}`
    : FORM;
}
