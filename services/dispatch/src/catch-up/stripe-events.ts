import { isJsonObject, itemRanges, SECOND_MS } from '#libs/model';
import type { VendorApi } from './vendor-api.js';

export const PAGE_SIZE = 100;

/** The most that Stripe's `types` takes. With more, or with a pattern, all types are listed. */
const MAX_LISTED_TYPES = 20;

type Query = [name: string, value: string][];

export interface StripeEvent {
  id: string;
  type: string;
  createdMs: number;
  /** Its own bytes of the reply. */
  body: Buffer;
}

export interface EventPage {
  /** Oldest first. */
  events: StripeEvent[];
  hasMore: boolean;
  /** When Stripe answered, by its own clock. */
  atMs: number;
}

export async function readPage(api: VendorApi, query: Query): Promise<EventPage> {
  const reply = await api.request('GET', api.urlOf(`v1/events?${new URLSearchParams(query).toString()}`));
  const list = api.jsonOf(reply);
  if (!isJsonObject(list) || !Array.isArray(list.data)) throw api.misshapen();
  const ranges = itemRanges(reply.body, 'data');
  const events = list.data.map((event, index) => {
    const { id, type, created } = isJsonObject(event) ? event : ({} as Record<string, undefined>);
    if (typeof id !== 'string' || typeof type !== 'string' || typeof created !== 'number') throw api.misshapen();
    const { start, end } = ranges[index]!;
    return { id, type, createdMs: created * SECOND_MS, body: reply.body.subarray(start, end) };
  });
  return { events: events.reverse(), hasMore: list.has_more === true && events.length > 0, atMs: reply.atMs };
}

/**
 * Every page of events since a time, the oldest page first. Stripe lists the newest first and walks forward only from
 * an event, so this first walks back to the oldest one. It holds one page at a time.
 */
export async function* eventsSince(
  api: VendorApi,
  sinceMs: number,
  types: readonly string[],
): AsyncGenerator<EventPage> {
  const canFilter = types.length <= MAX_LISTED_TYPES && !types.some((type) => type.includes('*'));
  const query: Query = [
    ['limit', String(PAGE_SIZE)],
    ['created[gte]', String(Math.floor(sinceMs / SECOND_MS))],
    ...(canFilter ? types.map((type): Query[number] => ['types[]', type]) : []),
  ];
  const turn = async (direction: 'starting_after' | 'ending_before', { id }: StripeEvent): Promise<EventPage> => {
    const page = await readPage(api, [...query, [direction, id]]);
    // A server that ignores the cursor would be asked for ever.
    if (page.events.some((event) => event.id === id)) throw api.misshapen();
    return page;
  };

  const newest = await readPage(api, query);
  let page = newest;
  while (page.hasMore) {
    const older = await turn('starting_after', page.events[0]!);
    page = older.events.length > 0 ? older : { ...page, hasMore: false };
  }
  page = { ...page, hasMore: page !== newest };
  yield page;
  while (page.hasMore) yield (page = await turn('ending_before', page.events.at(-1)!));
}
