import { type Command, InvalidArgumentError, Option } from 'commander';
import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS, SECOND_MS } from '#libs/model';

const UNITS: Record<string, number> = { s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d:?\d\d))?$/i;

/**
 * An age such as `2h`, a day in UTC, or a time with its zone. One without a zone could mean two things.
 * With a `direction` of 1, `2h` is two hours ahead.
 */
export function parseTime(given: string, nowMs: number = Date.now(), direction: 1 | -1 = -1): string {
  const text = given.trim();
  const [, count, unit = ''] = /^(\d{1,4}(?:\.\d+)?) ?([smhdw])$/.exec(text) ?? [];
  if (count) return formatInstant(Math.max(Math.round(nowMs + direction * Number(count) * UNITS[unit]!), 0));
  const [, day] = INSTANT.exec(text) ?? [];
  // Date.parse takes 30 February for a day in March.
  if (day && !Number.isNaN(Date.parse(text)) && formatInstant(Date.parse(day)).startsWith(day)) {
    return formatInstant(Date.parse(text));
  }
  throw new InvalidArgumentError(
    'Give an age such as 30m, 2h or 7d, a day in UTC such as 2026-10-07, or a time with its zone such as 2026-10-07T10:00Z.',
  );
}

export function timeOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((text) => parseTime(text));
}

export function addPeriod(command: Command): Command {
  return command
    .addOption(timeOption('--since <time>', 'from this age (2h, 7d), day or time'))
    .addOption(timeOption('--before <time>', 'up to this age, day or time'));
}

export function parseNumber(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('It must be a number, such as 5 or 0.5.');
}

export function numberOption(
  flags: string,
  description: string,
  range: { least: number; most: number; usual?: number },
): Option {
  return new Option(flags, description).default(range.usual).argParser((text) => {
    if (/^\d+$/.test(text) && Number(text) >= range.least && Number(text) <= range.most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${range.least} to ${range.most}.`);
  });
}

export function limitOption(description: string, usual: number, least: number = 1): Option {
  return numberOption('-n, --limit <count>', `${description}, up to 500`, { least, most: 500, usual });
}

export interface PageOptions {
  since?: string;
  before?: string;
  limit: number;
  cursor?: string;
}

export function addPaging(command: Command): Command {
  return addPeriod(command)
    .addOption(limitOption('how many', 20))
    .option('--cursor <cursor>', 'continue an earlier list');
}

export function pageOf({ since, before, limit, cursor }: PageOptions): PageOptions {
  return { since, before, limit, cursor };
}
