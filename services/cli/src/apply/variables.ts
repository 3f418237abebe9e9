// `{ env: NAME }` in place of any text in the file.
import { sealedSettingsOf, type Target, TARGET_KINDS } from '#libs/targets';
import { readVariable, VARIABLE_NAME } from '../shared/input.js';
import type { Path, YamlFile } from './yaml-file.js';

const SEALED = (Object.keys(TARGET_KINDS) as Target['type'][]).flatMap(sealedSettingsOf).map(([name]) => name);

/** A secret's variable is read only when the secret must be sent, so it may be unset otherwise. */
const SECRET_PLACE = new RegExp(
  `^(sources/\\d+/(secret|catch_up/credential)|routines/\\d+/target/(${SEALED.join('|')}))$`,
);

function resolve(file: YamlFile, path: Path, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || SECRET_PLACE.test(path.join('/'))) return value;
  // What an ignored field holds is resolved where an alias uses it.
  if (String(path.at(-1)).startsWith('x-')) return value;
  if (Array.isArray(value)) return value.map((item, index) => resolve(file, [...path, index], item));
  const fields = Object.entries(value);
  if (path.length === 0 || !('env' in value))
    return Object.fromEntries(fields.map(([name, each]) => [name, resolve(file, [...path, name], each)]));
  if (fields.length > 1 || typeof value.env !== 'string' || !VARIABLE_NAME.test(value.env))
    return file.fail(path, 'env takes the name of a variable and nothing else, as in { env: TARGET_URL }');
  return readVariable(value.env) ?? file.fail(path, `the environment variable ${value.env} is not set, or is empty`);
}

/** Puts each variable's text in its place, but for those of secrets. */
export function inlineVariables(file: YamlFile): void {
  file.value = resolve(file, [], file.value);
}
