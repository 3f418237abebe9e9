import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '#libs/model';
import { formatFacts, safe } from '../shared/output.js';
import type { Change } from './steps.js';

const SIGNS = { create: '+', update: '~', delete: '-' };
const SHOWN_LENGTH = 100;

/** Two long values are shown from just before where they part. */
function contrast(from: unknown, to: unknown): string {
  const texts = [from, to].map((value) => stringifyJson(value ?? null)) as [string, string];
  let start = 0;
  if (texts.some(({ length }) => length > SHOWN_LENGTH))
    while (start < texts[0].length && texts[0][start] === texts[1][start]) start++;
  start = Math.max(start - 30, 0);
  const end = start + SHOWN_LENGTH;
  return texts
    .map((text) => `${start > 0 ? '…' : ''}${text.slice(start, end)}${text.length > end ? '…' : ''}`)
    .join(' -> ');
}

function fieldLines(field: string, from: unknown, to: unknown): string[] {
  const [before, after] = [from, to] as (Record<string, unknown> | null)[];
  if (!before?.type || before.type !== after?.type) return [`${field}: ${contrast(from, to)}`];
  const differing = Object.keys(after).filter((name) => !isDeepStrictEqual(before[name], after[name]));
  return differing.map((name) => `${field}.${name}: ${contrast(before[name], after[name])}`);
}

export function describeChange(change: Change): string {
  const { action, kind, name, id, fields = {}, loses, leaves } = change;
  const details = Object.entries(fields).flatMap(
    ([field, { from, to, resent }]) =>
      resent?.map((setting) => `${field}.${setting}: sent again`) ?? fieldLines(field, from, to),
  );
  if (loses) details.push(`loses ${loses} for good`);
  if (leaves) details.push(leaves);
  const made = [
    ['URL:', change.url],
    ['Secret:', change.secret],
    ['Target secret:', change.target_secret],
    ['Verify token:', change.verify_token],
  ] as const;
  const heading = `${SIGNS[action]} ${kind} "${name}"${id ? ` (${id})` : ''}`;
  return [safe(heading), ...details.map((line) => `    ${safe(line)}`), formatFacts(made, '    ')]
    .filter(Boolean)
    .join('\n');
}
