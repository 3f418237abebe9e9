import { hash } from 'node:crypto';
import {
  compilePointer,
  isJsonObject,
  type JsonValue,
  ONE_TIME_PREFIX,
  type Pointer,
  stringifyJson,
} from '#libs/model';
import type { Identity, Profile } from '#libs/vendors';
import { githubBytesAreUnique } from './github.js';
import { firstText, MAX_LABEL_LENGTH, type Message, textAt } from './places.js';

/** What has been read of one event. */
export interface Identified {
  readonly id: string | undefined;
  readonly eventType: string | undefined;
  readonly bodySha256: string;
}

/**
 * Stored markers are digests of these texts, so a change here makes a retry from before an upgrade a new event. JSON
 * keeps the values' boundaries, and keeps apart the lone surrogates that UTF-8 would merge.
 */
function identity(prefix: string, value: string | (string | undefined)[]): string {
  const text = JSON.stringify(value);
  return prefix + (text.length > MAX_LABEL_LENGTH ? hash('sha256', text) : text);
}

/** A copy with null at the pointer, if something is there. */
function nulledAt(value: JsonValue | undefined, [step, ...rest]: Pointer): JsonValue {
  if (step === undefined || value === undefined) return null;
  if (Array.isArray(value)) return value.map((item, index) => (String(index) === step ? nulledAt(item, rest) : item));
  return isJsonObject(value) && Object.hasOwn(value, step) ? { ...value, [step]: nulledAt(value[step], rest) } : value;
}

/** Empty if the event lacks what the rule needs. */
function identitiesBy(rule: Identity, message: Message, { id, eventType, bodySha256 }: Identified): string[] {
  switch (rule.by) {
    case 'id':
      return id === undefined ? [] : [identity('id:', id)];
    case 'id-or-body': {
      const identities = id === undefined ? [] : [identity('id:', id)];
      if (!rule.onlyGithubUnique || githubBytesAreUnique(message.data, eventType))
        identities.push(`body:${bodySha256}`);
      return identities;
    }
    case 'body':
      if (firstText(message, rule.stamps) === undefined) return [];
      if (rule.also) return [identity('both:', [textAt(message, rule.also), bodySha256])];
      if (rule.ignoring === undefined) return [`body:${bodySha256}`];
      return [`data:${hash('sha256', stringifyJson(nulledAt(message.data, compilePointer(rule.ignoring)!)))}`];
    case 'header-and-body': {
      const value = textAt(message, rule.header);
      return value === undefined ? [] : [identity('both:', [value, bodySha256])];
    }
    case 'fields': {
      const values = rule.all.map((place) => textAt(message, place));
      if (values.includes(undefined)) return [];
      for (const place of rule.also ?? []) values.push(textAt(message, place));
      return [identity('fields:', values)];
    }
  }
}

/** Where a signature covers a token in place of the body, the token comes first: it may vouch for one body only. */
export function identitiesOf(profile: Profile, message: Message, event: Identified): string[] {
  let identities: string[] = [];
  for (const rule of profile.identity) if ((identities = identitiesBy(rule, message, event)).length > 0) break;
  const token = profile.signsBody ? undefined : firstText(message, profile.scheme.signedId);
  return token === undefined ? identities : [identity(ONE_TIME_PREFIX, token), ...identities];
}
