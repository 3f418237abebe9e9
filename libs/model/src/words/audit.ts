import type { AuditEvent } from '../records.js';
import type { Actor } from '../roles.js';

const MAX_LISTED = 3;

function listed(items: string | string[]): string {
  if (typeof items === 'string') return items;
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function valueInWords(field: string, value: unknown): string {
  if (value === null) return 'none';
  if (value === '(secret)') return value;
  const isInstant = typeof value === 'number' && /(before|after|end|until)_ms$/.test(field);
  return isInstant ? new Date(value).toISOString() : JSON.stringify(value);
}

/** A person goes by their email, which nobody else has. */
export function actorInWords({ email, name }: Actor): string {
  return email ?? name;
}

/** What an audit event says beside its action, subject and actor, a line for each thing. */
export function auditLines({ changes, role, key_version, count, selection, evidence_ids }: AuditEvent): string[] {
  if (changes)
    return changes.map(({ field, from, to }) => `${field}: ${valueInWords(field, from)} → ${valueInWords(field, to)}`);
  const facts = { role, key_version, count: count?.toString(), ...selection, evidence_ids };
  return Object.entries(facts).flatMap(([name, value]) => (value?.length ? `${name}: ${listed(value)}` : []));
}
