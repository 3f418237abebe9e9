// What holds for every kind of target, worked out from its description.
import type { Sealed, SecretValue, Setting } from './kind.js';
import { type GivenTarget, type Target, TARGET_KINDS } from './kinds.js';

/** A target whose fields are looked up by the names of its kind's settings. */
export type TargetFields = { type: Target['type'] } & Record<string, unknown>;

export function fieldsOf(target: GivenTarget | Target): TargetFields {
  return target as TargetFields;
}

export function settingsOf(type: Target['type']): [string, Setting][] {
  return Object.entries(TARGET_KINDS[type].settings);
}

export function sealedSettingsOf(type: Target['type']): [string, Sealed][] {
  return settingsOf(type).flatMap(([name, { sealed }]) => (sealed ? [[name, sealed] as [string, Sealed]] : []));
}

/** The names of the sealed settings that have a value. */
export function secretsHeld(target: Target): string[] {
  return sealedSettingsOf(target.type)
    .filter(([, { shownAs }]) => [fieldsOf(target)[shownAs]].flat().some(Boolean))
    .map(([name]) => name);
}

function ofSameKind(given: GivenTarget, stored: Target | undefined): TargetFields | undefined {
  return stored?.type === given.type ? fieldsOf(stored) : undefined;
}

/** The secrets that a request sets, or removes with null. One that is left out, or sent back as it reads, stays. */
export function secretsGiven(given: GivenTarget, stored?: Target): Record<string, SecretValue | null> {
  const entries = sealedSettingsOf(given.type).flatMap(([name]) => {
    const value = fieldsOf(given)[name] as SecretValue | null | undefined;
    if (value === undefined || (value !== null && value === ofSameKind(given, stored)?.[name])) return [];
    // A pasted secret often brings a line end with it.
    return [[name, typeof value === 'string' ? value.trim() : value] as const];
  });
  return Object.fromEntries(entries);
}

/** The target as it is stored and read back once a request has replaced `stored`. */
export function targetOf(given: GivenTarget, stored?: Target): Target {
  const [before, secrets] = [ofSameKind(given, stored), secretsGiven(given, stored)];
  const filled: TargetFields = { type: given.type };
  for (const [name, { sealed, default: usual = null }] of settingsOf(given.type)) {
    if (!sealed) filled[name] = fieldsOf(given)[name] ?? usual;
    else if (before && !(name in secrets)) filled[sealed.shownAs] = before[sealed.shownAs];
    else filled[sealed.shownAs] = sealed.show(secrets[name] ?? null);
  }
  return TARGET_KINDS[given.type].complete(filled as Target, given);
}

/** The shortest request that leaves a target as it is: its own settings, without defaults and secrets. */
export function ownSettingsOf(target: Target): TargetFields {
  const defaulted = TARGET_KINDS[target.type].defaulted?.(target) ?? [];
  const own = settingsOf(target.type).flatMap(([name, { sealed, default: usual }]) => {
    const value = fieldsOf(target)[name] ?? null;
    const isDefault = Array.isArray(value) ? defaulted.includes(name) : value === usual;
    return sealed || value === null || isDefault ? [] : [[name, value] as const];
  });
  return { type: target.type, ...Object.fromEntries(own) };
}

export function addressOf(target: Target): string | undefined {
  return TARGET_KINDS[target.type].addressOf?.(target) ?? undefined;
}

/** The profile that it signs as, where that is not the default. */
export function signAsOf(target: Target | GivenTarget): string | undefined {
  return ('sign_as' in target && target.sign_as) || undefined;
}

export function isSameServer(one: Target, other: Target): boolean {
  const [first, second] = [one, other].map(addressOf).map((url = '') => URL.canParse(url) && new URL(url).origin);
  return first === second;
}

/** What is wrong with a request by its kind's own rules, whatever is stored. */
export function givenProblem(given: GivenTarget): string | undefined {
  const problem = TARGET_KINDS[given.type].problem?.(given);
  return problem && `target.${problem}`;
}

/** Why a request cannot replace `stored`, for reasons that depend on what is stored. */
export function changeProblem(given: GivenTarget, stored?: Target): string | undefined {
  const target = targetOf(given, stored);
  const missing = TARGET_KINDS[given.type].missingSetting?.(target);
  if (missing) return `target.${missing}`;
  const [held, fresh] = [secretsHeld(target), secretsGiven(given, stored)];
  // A copy of another routine's read has only what shows of its secrets, such as a URL's origin.
  const isRead = TARGET_KINDS[given.type].readOnly?.some((name) => name in given);
  const copied = isRead && held.find((name) => fresh[name] && fresh[name] === fieldsOf(target)[name]);
  if (copied) return `target.${copied}: this is only the part that reads back; give all of it`;
  if (!stored || isSameServer(stored, target)) return undefined;
  // Nobody can read a sealed setting, so nobody may point it at a server of their own either.
  const moved = sealedSettingsOf(given.type).find(
    ([name, { isSent }]) => isSent && held.includes(name) && !fresh[name],
  );
  return moved && `target.${moved[0]}: a sealed value must be given again for another server, or removed with null`;
}

/** A setting's value as a person reads or types it. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.join(', ') || 'none';
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

/** The title and the value in words of each setting that has one. The address is left to `addressOf`. */
export function factsOf(target: Target): [string, string][] {
  const held = secretsHeld(target);
  return settingsOf(target.type).flatMap(([name, { input, title, sealed }]): [string, string][] => {
    if (input.type === 'url' || (sealed && !held.includes(name))) return [];
    const value = fieldsOf(target)[sealed?.shownAs ?? name];
    const option = input.type === 'choice' ? input.options.find(([each]) => each === value) : undefined;
    const text = value === true ? 'sealed' : (option?.[1] ?? textOf(value));
    return text ? [[title, text]] : [];
  });
}
