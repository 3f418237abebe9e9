import { createHash } from 'node:crypto';
import type { VersionSeenOrNew } from '#libs/api/documents';
import { type Refusal, refuse } from '#libs/model';

/** Entities are never changed in place, so each is hashed once. */
const versions = new WeakMap<object, string>();

/**
 * For `JSON.stringify`. An entity that was folded from events and its copy in the snapshot must give the same text,
 * though their fields may differ in order, and only the copy has its sealed secrets. A proposal has an id of its own.
 */
function canonical(name: string, value: unknown): unknown {
  if (name === 'sealed' || name === 'proposal' || value === null) return undefined;
  if (typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

/** A digest of the entity, so every replica gives the same one and nothing more is stored. */
export function versionOf(entity: object): string {
  let version = versions.get(entity);
  if (!version) {
    version = createHash('sha256').update(JSON.stringify(entity, canonical)).digest('hex').slice(0, 16);
    versions.set(entity, version);
  }
  return version;
}

/** Refuses a write whose caller has not seen what it would replace. `stored` is the present version, if there is one. */
export function versionConflict(what: string, stored: string | undefined, seen: VersionSeenOrNew): Refusal | undefined {
  if (seen.only_new === 'true' && stored !== undefined) return refuse('conflict', `this ${what} exists already`);
  if (seen.version === undefined || seen.version === stored) return undefined;
  const fate = stored === undefined ? 'deleted' : 'changed';
  return refuse('conflict', `the ${what} has been ${fate} since it was read, so nothing was saved`);
}

export function staleEntity(what: string, stored: object | undefined, seen: VersionSeenOrNew): Refusal | undefined {
  return versionConflict(what, stored && versionOf(stored), seen);
}
