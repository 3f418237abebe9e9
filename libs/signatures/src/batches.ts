import { isJsonObject, itemRanges, type JsonValue, memberRange, readPointer } from '#libs/model';
import type { Profile } from '#libs/vendors';
import type { Content } from './content.js';
import { Fault } from './inspection.js';

export const MAX_BATCH_ITEMS = 10_000;

/** Each event gets a copy of what surrounds its list. Past this, the list stays whole, so the copies stay bounded. */
const MAX_ENVELOPE_BYTES = 1024;

const TOO_MANY = new Fault('body_too_large', `the batch has more than ${MAX_BATCH_ITEMS} items`);

/** Undefined if the data is no batch. */
export function batchItems(batch: Profile['batch'], data: JsonValue | undefined): JsonValue[] | undefined {
  const items = batch && readPointer(data, batch.key?.split('/') ?? []);
  return Array.isArray(items) ? items : undefined;
}

/** The events of a request, each with its own bytes. Anything that is no batch is one event. */
export function splitBatch(batch: Profile['batch'], content: Content): Content[] | Fault {
  const items = batchItems(batch, content.data);
  if (!batch || !items) return [content];
  if (items.length > MAX_BATCH_ITEMS) return TOO_MANY;
  let list = content.body;
  for (const key of batch.key?.split('/') ?? []) {
    const { start, end } = memberRange(list, key)!;
    list = list.subarray(start, end);
  }
  const parts = itemRanges(list).map(({ start, end }, index) => ({
    body: list.subarray(start, end),
    contentType: content.contentType,
    data: items[index],
  }));
  return batch.updates ? splitUpdates(content, batch.key, parts, batch.updates) : parts;
}

/** For entries that hold lists of updates: one event for each update, inside its entry and the request's envelope. */
function splitUpdates(content: Content, key: string, entries: Content[], lists: readonly string[]): Content[] | Fault {
  const updates: Content[] = [];
  for (const entry of entries) {
    const present = lists.filter((name) => Array.isArray(readPointer(entry.data, [name])));
    // Of two lists in one entry, each copy would repeat the other.
    const list = present.length === 1 ? present[0] : undefined;
    const items = list === undefined ? [] : splitBatch({ key: list }, entry);
    if (items instanceof Fault) return items;
    updates.push(...(list === undefined ? [entry] : enclose(entry, list, items)));
    if (updates.length > MAX_BATCH_ITEMS) return TOO_MANY;
  }
  return enclose(content, key, updates);
}

/** For each item, a copy of `whole` whose list `key` holds that item alone. The other bytes stay as they arrived. */
function enclose(whole: Content, key: string, items: Content[]): Content[] {
  const { body, contentType, data } = whole;
  if (items.length < 2 || !isJsonObject(data)) return [whole];
  const ranges = itemRanges(body, key);
  const [before, after] = [body.subarray(0, ranges[0]!.start), body.subarray(ranges.at(-1)!.end)];
  if (before.length + after.length > MAX_ENVELOPE_BYTES) return [whole];
  return items.map((item) => ({
    body: Buffer.concat([before, item.body, after]),
    contentType,
    data: { ...data, [key]: [item.data ?? null] },
  }));
}
