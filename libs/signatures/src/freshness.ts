import { SECOND_MS } from '#libs/model';
import type { Scheme, TimestampRule } from '#libs/vendors';
import { Fault } from './inspection.js';
import { timestampName } from './signature.js';

const UNITS: Record<TimestampRule['unit'], string> = {
  s: 'a Unix time in seconds',
  ms: 'a Unix time in milliseconds',
  rfc3339: 'an RFC 3339 time',
  utc: 'an ISO 8601 time',
  'http-date': 'an HTTP date',
};

const DIGITS = /^\d{1,16}$/;
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)$/;
const HTTP_DATE = /^[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC|[+-]\d{4})$/;

function instantOf(unit: TimestampRule['unit'], text: string): number {
  if (unit === 'http-date') return HTTP_DATE.test(text) ? Date.parse(text) : NaN;
  if (unit === 'utc') return instantOf('rfc3339', RFC_3339.test(text) ? text : `${text}Z`);
  if (unit === 'rfc3339') return RFC_3339.test(text) ? Date.parse(text) : NaN;
  return DIGITS.test(text) ? Number(text) * (unit === 's' ? SECOND_MS : 1) : NaN;
}

export function formatTimestamp(unit: TimestampRule['unit'], ms: number): string {
  if (unit === 's' || unit === 'ms') return String(Math.floor(unit === 's' ? ms / SECOND_MS : ms));
  if (unit === 'http-date') return new Date(ms).toUTCString();
  return new Date(ms).toISOString().slice(0, unit === 'utc' ? -1 : undefined);
}

/**
 * A timestamp's shape is checked even where its age is not. Several schemes join it to the id or the body with nothing
 * between, so a loose one would let a captured request verify with those boundaries moved.
 */
export function checkFreshness(scheme: Scheme, text: string | undefined, nowMs: number): Fault | undefined {
  if (!scheme.timestamp) return undefined;
  const { unit, windowS } = scheme.timestamp;
  const behindS = Math.trunc((nowMs - instantOf(unit, text ?? '')) / SECOND_MS);
  if (Number.isNaN(behindS)) return new Fault('header_invalid', `${timestampName(scheme)} must be ${UNITS[unit]}`);
  if (windowS === null || Math.abs(behindS) <= windowS) return undefined;
  const distance = `${Math.abs(behindS)} s ${behindS > 0 ? 'behind' : 'ahead of'} the gateway's clock`;
  return new Fault('timestamp_outside_window', `the signed time is ${distance}; at most ${windowS} s is allowed`);
}
