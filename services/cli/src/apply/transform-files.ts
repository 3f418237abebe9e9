import { dirname, resolve } from 'node:path';
import { readPointer, type JsonValue, isJsonObject } from '#libs/model';
import { readTransform } from '../routines/changes.js';
import { note } from '../shared/output.js';
import type { Step } from './steps.js';
import type { YamlFile } from './yaml-file.js';

/** Puts the code in place of each `transform: { file: PATH }`. A path starts at the YAML file's folder. */
export async function inlineTransforms(file: YamlFile): Promise<void> {
  const routines = readPointer(file.value as JsonValue, ['routines']);
  for (const [index, routine] of Array.isArray(routines) ? routines.entries() : []) {
    if (!isJsonObject(routine) || !isJsonObject(routine.transform)) continue;
    const at = ['routines', index, 'transform'];
    const { file: path, ...rest } = routine.transform;
    if (path === undefined) continue;
    if (typeof path !== 'string' || Object.keys(rest).length > 0) {
      return file.fail(at, 'transform must be JavaScript, or { file: PATH }');
    }
    routine.transform = await readTransform(resolve(dirname(file.name), path)).catch((error: Error) =>
      file.fail(at, error.message),
    );
  }
}

/** Loads each new or changed transform in the sandbox, as saving it would, so that a bad one stops the file before its first change. */
export async function checkTransforms(file: YamlFile, steps: readonly Step[]): Promise<void> {
  const saved = steps.flatMap(({ path, change }) => {
    const at = path && (change.action === 'create' || change.fields?.transform) && [...path, 'transform'];
    const code = at && readPointer(file.value as JsonValue, at.map(String));
    return at && typeof code === 'string' ? { at, code } : [];
  });
  if (saved.length === 0) return;
  const { describeFailure, Transformer } = await import('#libs/transforms');
  const transformer = new Transformer((error) => note(String(error)));
  const loaded = new Set<string>();
  try {
    for (const { at, code } of saved) {
      if (loaded.has(code)) continue;
      loaded.add(code);
      const failure = await transformer.check('local', code);
      if (failure) file.fail(at, `transform: ${describeFailure(failure)}`);
    }
  } finally {
    await transformer.close();
  }
}
