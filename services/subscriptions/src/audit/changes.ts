// Compares any two states of any entity, so a new field or kind of entity needs no code here. Entities hold no secret,
// only references and hashes, which the endings of their names give away.
import { isDeepStrictEqual } from 'node:util';
import { type Change, upcastChange, type WorkspaceConfiguration } from '#libs/config';
import { type AuditEvent, type FieldChange, readFilters, type StoredFilter, stringifyJson } from '#libs/model';

/** What an audit event says of the entity that it is about. */
export type Subject = Pick<AuditEvent, 'name' | 'changes'>;

type Fields = Record<string, unknown>;

const SECRET = '(secret)';
const SECRET_ENDING = /_(ref|refs|hash)$/;
const MAX_VALUE_LENGTH = 1000;
const MAX_CHANGES = 40;

/** Kept for Hookwell's own use. They only repeat what another field says. */
const BOOKKEEPING = new Set([
  'secret_refs',
  'key_versions',
  'former_kek_ids',
  'scheduled_at_ms',
  'sessions',
  'proposal_id',
  'proposed_by',
  'proposed_at',
]);

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The ledger is permanent and viewers read it, so a URL loses the parts where a credential may be. */
function withoutCredentials(text: string): string {
  const url = /^https?:/i.test(text) ? URL.parse(text) : null;
  if (!url || !(url.username || url.password || url.search)) return text;
  return `${url.origin}${url.pathname}${url.search && `?${SECRET}`}`;
}

/** A copy that any reader of JSON can take, with no secret at any depth. */
function redact(name: string, value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (SECRET_ENDING.test(name) || name === 'route_id') return SECRET;
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'string') return name.endsWith('url') ? withoutCredentials(value) : value;
  if (Array.isArray(value))
    return (name === 'filters' ? readFilters(value as StoredFilter[]) : value).map((item) => redact('', item));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, redact(key, inner)]));
}

/** A value that is too long becomes a piece of its text, from just before where the two first differ. */
function shorten(values: [unknown, unknown]): unknown[] {
  const [from = '', to = ''] = values.map((value) => (typeof value === 'string' ? value : stringifyJson(value)));
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  const start = Math.max(same - MAX_VALUE_LENGTH / 10, 0);
  const end = start + MAX_VALUE_LENGTH;
  return [from, to].map((text, side) =>
    text.length <= MAX_VALUE_LENGTH
      ? values[side]
      : `${start > 0 ? '…' : ''}${text.slice(start, end)}${text.length > end ? '…' : ''}`,
  );
}

/** `secret` is set below a field that holds references, such as `setting_refs`. */
export function changesBetween(before: Fields, after: Fields, prefix = '', secret = false): FieldChange[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name): FieldChange[] => {
    const [was, is] = [before, after].map((fields) => (Object.hasOwn(fields, name) ? fields[name] : null) ?? null);
    if (BOOKKEEPING.has(name) || isDeepStrictEqual(was, is)) return [];
    const field = prefix + name.replace(SECRET_ENDING, '');
    if (isFields(was ?? {}) && isFields(is ?? {}))
      return changesBetween(
        (was ?? {}) as Fields,
        (is ?? {}) as Fields,
        `${field}.`,
        secret || SECRET_ENDING.test(name),
      );
    // A `url` that has become a `secret_url` was a credential all along.
    if (secret || before[`secret_${name}`] || after[`secret_${name}`])
      return [{ field, from: was === null ? null : SECRET, to: is === null ? null : SECRET }];
    const [from, to] = shorten([redact(name, was), redact(name, is)]);
    return [{ field, from, to }];
  });
}

/** Through JSON, so that an entity compares the same before it is stored and after it is read back. */
function fieldsOf(change: Change): Fields {
  return JSON.parse(JSON.stringify(upcastChange(change).entity)) as Fields;
}

/** `previous` is the entity's last change, and `workspace` is as it was before this one. */
export function subjectOf(previous: Change | undefined, change: Change, workspace: WorkspaceConfiguration): Subject {
  const entity: object = change.entity ?? previous?.entity ?? {};
  const { name, email, group, connection_id = '' } = entity as Record<string, string | undefined>;
  return {
    name:
      name ??
      email ??
      group ??
      workspace.connections.get(connection_id)?.name ??
      (change.id || change.workspace_id || undefined),
    changes:
      previous?.entity && change.entity
        ? changesBetween(fieldsOf(previous), fieldsOf(change)).slice(0, MAX_CHANGES)
        : undefined,
  };
}
