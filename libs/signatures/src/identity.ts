import { hash } from 'node:crypto';
import { ONE_TIME_PREFIX } from '#libs/model';
import type { Profile } from '#libs/vendors';
import { firstText, MAX_LABEL_LENGTH, type Message, textAt } from './places.js';

/** JSON keeps the values' boundaries, and keeps apart the lone surrogates that UTF-8 would merge. */
function identity(prefix: string, value: string | (string | undefined)[]): string {
  const text = JSON.stringify(value);
  return prefix + (text.length > MAX_LABEL_LENGTH ? hash('sha256', text) : text);
}

function eventIdentities(profile: Profile, message: Message, id: string | undefined, bodySha256: string): string[] {
  const rule = profile.identity;
  if (rule.by === 'none') return [];
  if (rule.by === 'body' && textAt(message, rule.stamp) !== undefined) return [`body:${bodySha256}`];
  if (rule.by === 'fields') {
    const values = rule.all.map((place) => textAt(message, place));
    if (values.includes(undefined)) return [];
    for (const place of rule.also ?? []) values.push(textAt(message, place));
    return [identity('fields:', values)];
  }
  if (id === undefined) return [];
  return rule.by === 'id-or-body' ? [identity('id:', id), `body:${bodySha256}`] : [identity('id:', id)];
}

/** Where a signature covers a token in place of the body, the token comes first: it may vouch for one body only. */
export function identitiesOf(profile: Profile, message: Message, id: string | undefined, bodySha256: string): string[] {
  const identities = eventIdentities(profile, message, id, bodySha256);
  const token = profile.signsBody ? undefined : firstText(message, profile.scheme.signedId);
  return token === undefined ? identities : [identity(ONE_TIME_PREFIX, token), ...identities];
}
