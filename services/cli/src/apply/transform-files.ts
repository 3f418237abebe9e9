import { dirname, resolve } from 'node:path';
import { readPointer, type JsonValue, isJsonObject } from '#libs/model';
import { readTransform } from '../routines/changes.js';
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
