import { eventData, isJsonObject, type JsonValue, parseJson } from '#libs/model';
import { readStoredBody } from '#libs/signatures';
import type { Run } from '../../attempt.js';

const MAX_FIELDS = 40;
const MAX_NAME_LENGTH = 100;
const MAX_VALUE_LENGTH = 300;

/** What a message to people says of any event. */
export interface Digest {
  /** One line. */
  summary: string;
  /** The event's values by their path, such as `repository.name`. The shallowest come first. */
  fields: [name: string, value: string][];
  /** Only for one of Hookwell's own alerts. `key` is the same in an alert and its resolution. */
  alert?: { key: string; isResolved: boolean };
}

/** Cuts text to at most `length` UTF-16 units, never inside a character. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Also without what could reorder the text around it, or make a service refuse the JSON. */
function oneLine(text: string, length: number): string {
  return shorten(text, length)
    .replace(/[\s\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
    .trim();
}

/** Breadth first, so that one large nested object does not crowd out the event's own values. */
function fieldsOf(data: JsonValue): Digest['fields'] {
  const fields: Digest['fields'] = [];
  const waiting: [string, JsonValue][] = [['', data]];
  for (const [path, value] of waiting) {
    if (fields.length === MAX_FIELDS) break;
    if (value === null || value === '') continue;
    if (typeof value !== 'object') {
      fields.push([oneLine(path, MAX_NAME_LENGTH) || 'data', oneLine(String(value), MAX_VALUE_LENGTH)]);
      continue;
    }
    const members = Object.entries(Array.isArray(value) ? value.slice(0, 3) : value);
    for (const [key, member] of members) waiting.push([path ? `${path}.${key}` : key, member]);
  }
  return fields;
}

function digestOfEvent({ evidence, message: { body, headers } }: Run, routineName: string): Digest {
  const parsed = readStoredBody(evidence.signature_profile, body, headers['content-type'] ?? null);
  const data = parsed === undefined ? body.toString('utf8', 0, 4 * MAX_VALUE_LENGTH) : eventData(evidence, parsed);
  const fields = fieldsOf(data ?? null);
  const type = evidence.event_type ?? 'an event';
  // A sender can name its event anything, so only Hookwell's own count as alerts.
  if (evidence.trust !== 'internal' || !type.startsWith('hookwell.alert.') || !isJsonObject(data)) {
    return { summary: oneLine(`${routineName}: ${type}`, 500), fields };
  }
  const { summary = type, workspace_id, kind, subject } = data as Record<string, string | undefined>;
  return {
    summary: oneLine(summary, 1000),
    fields: fields.filter(([name]) => name !== 'summary'),
    alert: { key: [workspace_id, kind, subject].join(' '), isResolved: type === 'hookwell.alert.resolved' },
  };
}

/** A transform chooses what is said: text is the summary, and JSON gives the fields. An alert keeps its incident. */
export function digestOf(run: Run, routineName: string): Digest {
  const digest = digestOfEvent(run, routineName);
  if (!run.transformed) return digest;
  const parsed = parseJson(run.transformed.body);
  if (parsed.ok && typeof parsed.value === 'object') return { ...digest, fields: fieldsOf(parsed.value) };
  return { ...digest, summary: oneLine(run.transformed.body.toString(), 1000) || digest.summary, fields: [] };
}
