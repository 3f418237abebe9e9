import type { BatchResult, BatchWrite } from '#libs/api';
import type { PublicKek } from '#libs/secrets';
import type { Client } from '../shared/client.js';
import type { Named } from '../shared/choose.js';
import type { Entry } from './wanted.js';
import type { Path, YamlFile } from './yaml-file.js';

/** What a step made. A secret is here only if Hookwell made it. */
export interface Made {
  id?: string;
  url?: string | null;
  secret?: string;
  target_secret?: string;
  verify_token?: string;
}

/** One change, as it is shown. */
export interface Change extends Made {
  action: 'create' | 'update' | 'delete';
  kind: 'sender' | 'source' | 'routine';
  name: string;
  /** The settings that differ. `resent` names the secrets that are sent where nothing visible does. */
  fields?: Record<string, { from: unknown; to: unknown; resent?: string[] }>;
  /** What is lost for good, in words. Such a change is made only after asking. */
  loses?: string;
  /** What a deleted source leaves behind, in words. */
  leaves?: string;
}

/** What a step asks of the server. The functions get the result of its last write. */
export interface Prepared {
  writes: BatchWrite[];
  made?: (result: BatchResult) => Made;
  /** Work on this machine, once the changes have been shown. */
  afterwards?: (result: BatchResult) => void;
}

export interface Step {
  change: Change;
  /** The entry that it comes from. */
  path?: Path;
  /** Seals its secrets, and changes nothing. */
  prepare: (client: Client, kek: PublicKek) => Prepared | Promise<Prepared>;
}

/**
 * Pairs entries with what exists: by id, and then by name. Entries with the ids of another workspace take their
 * namesakes in order, so an export can be applied elsewhere, and again.
 */
export function pairUp<Wanted extends Entry, Item>(
  file: YamlFile,
  entries: Wanted[],
  items: Item[],
  namesOf: (item: Item) => Named,
): { pairs: Map<Wanted, Item>; unpaired: Item[] } {
  const pairs = new Map<Wanted, Item>();
  const left = new Map(items.map((item) => [namesOf(item).id, item]));
  const take = (entry: Wanted, item: Item | undefined): void => {
    if (item === undefined) return;
    pairs.set(entry, item);
    left.delete(namesOf(item).id);
  };
  for (const entry of entries) take(entry, left.get(entry.id ?? ''));
  // A pasted name may have other spaces or accents that look the same, and must not replace the routine it means.
  const byLook = new Map<string, Item[]>();
  for (const item of items) {
    const look = namesOf(item).name.normalize('NFKC');
    if (!byLook.get(look)?.push(item)) byLook.set(look, [item]);
  }
  const listed = new Set(entries.map(({ name }) => name));
  for (const entry of entries.filter((each) => !pairs.has(each))) {
    const alike = (byLook.get(entry.name.normalize('NFKC')) ?? []).filter((item) => left.has(namesOf(item).id));
    const same = alike.filter((item) => namesOf(item).name === entry.name);
    const namesakes = same.length > 0 ? same : alike.filter((item) => !listed.has(namesOf(item).name));
    if (namesakes.length > 1 && entry.id === undefined) {
      const ids = namesakes.map((item) => namesOf(item).id).join(', ');
      file.fail(entry.path, `the workspace has several called "${entry.name}"; add an id: one of ${ids}`);
    }
    take(entry, namesakes[0]);
  }
  return { pairs, unpaired: [...left.values()] };
}
