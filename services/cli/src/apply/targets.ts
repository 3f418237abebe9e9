// A routine's target in the file, where each secret is the name of an environment variable.
import { isDeepStrictEqual } from 'node:util';
import {
  fieldsOf,
  type GivenTarget,
  isSameServer,
  ownSettingsOf,
  sealedSettingsOf,
  secretsHeld,
  type SecretValue,
  type Target,
  targetOf,
} from '#libs/targets';
import { readVariable } from '../shared/input.js';
import type { Path, YamlFile } from './yaml-file.js';

/** What `export` writes. `variableFor` names the variable of a header or of another sealed setting. */
export function targetEntry(target: Target, variableFor: (name: string) => object): object | string {
  const [entry, held] = [ownSettingsOf(target), secretsHeld(target)];
  for (const [name, { shownAs }] of sealedSettingsOf(target.type).filter(([each]) => held.includes(each))) {
    const shown = fieldsOf(target)[shownAs];
    entry[name] = Array.isArray(shown)
      ? Object.fromEntries((shown as string[]).map((header) => [header, variableFor(header)]))
      : variableFor(name);
  }
  return Object.keys(entry).length > 1 ? entry : target.type;
}

function unordered(shown: unknown): unknown {
  return Array.isArray(shown) ? new Set(shown) : shown;
}

/**
 * The target with the values of the secrets that must be sent, and without those that stay. Sealed values cannot be
 * compared, so one stays while it reads back as the file's would, unless the server changes or `resend` is set.
 */
export function targetToSend(
  file: YamlFile,
  path: Path,
  given: GivenTarget,
  stored: Target | undefined,
  resend: boolean,
): GivenTarget {
  const read = (at: Path, variable: string): string =>
    readVariable(variable) ?? file.fail([...path, ...at], 'the environment variable named here is not set');
  const valueOf = (name: string, variables: SecretValue): SecretValue =>
    typeof variables === 'string'
      ? read([name], variables)
      : Object.fromEntries(Object.entries(variables).map(([key, variable]) => [key, read([name, key], variable)]));
  const held = stored?.type === given.type && !resend ? secretsHeld(stored) : [];

  const build = (isMoved: boolean): GivenTarget => {
    const target = { ...fieldsOf(given) };
    for (const [name, sealed] of sealedSettingsOf(given.type)) {
      const variables = (target[name] ?? null) as SecretValue | null;
      const known = typeof variables === 'string' ? readVariable(variables) : variables;
      const stays =
        held.includes(name) &&
        !(isMoved && sealed.isSent) &&
        (known === undefined ||
          isDeepStrictEqual(unordered(sealed.show(known)), unordered(fieldsOf(stored!)[sealed.shownAs])));
      target[name] = stays ? undefined : variables && valueOf(name, variables);
    }
    return target as GivenTarget;
  };
  const target = build(false);
  return !stored || isSameServer(stored, targetOf(target, stored)) ? target : build(true);
}
