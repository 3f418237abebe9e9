import { rewindConsumers, scan, type Stream, type StreamState } from '#libs/jetstream';
import type { Logger } from '#libs/runtime';
import type { Bookmark, Bookmarks, StreamEnd } from './bookmarks.js';
import type { Outlet } from './outlet.js';
import type { Subscribers } from './subscribers.js';

/** Past this many, messages are published a second time instead of being remembered. */
const MAX_REMEMBERED = 500_000;

export interface Resumption {
  positions: Map<string, number>;
  end: StreamEnd;
  /** The ids of the messages that are in the stream although the positions do not cover them. */
  present: Set<string>;
}

/** Sequences alone prove nothing: newer servers keep their last sequence and leave a hole where the messages were. */
async function isIntact(bookmark: Bookmark, stream: Stream, state: StreamState, outlet: Outlet): Promise<boolean> {
  if (bookmark.messageId === null) return true;
  if (bookmark.seq < state.firstSeq) return state.messages > 0 || bookmark.ageMs > stream.spec.maxAgeMs! - 60_000;
  const message = await stream.find({ seq: bookmark.seq });
  return message !== undefined && outlet.idOf(message) === bookmark.messageId;
}

/** Finds out what the stream really holds, after a crash, a change of publisher, or a broker that lost some or all of it. */
export async function resume(
  publisher: { stream: Stream; outlet: Outlet; bookmarks: Bookmarks; subscribers: Subscribers; logger: Logger },
  signal: AbortSignal,
): Promise<Resumption> {
  const { stream, outlet, bookmarks, subscribers, logger } = publisher;
  await stream.ensure('owner');
  const state = await stream.state();
  let intact = await bookmarks.before(Number.MAX_SAFE_INTEGER, state.lastSeq);
  while (intact && !(await isIntact(intact, stream, state, outlet)))
    intact = await bookmarks.before(intact.number, state.lastSeq);

  const consumers = await rewindConsumers(stream, state.lastSeq);
  await subscribers.restore();
  signal.throwIfAborted();
  const { positions, rewound } = await bookmarks.resumeAt(intact?.number ?? 0);
  if (rewound || consumers.length > 0)
    logger.warn({ consumers }, `${stream.spec.name} has lost messages; publishing them again`);

  const present = new Set<string>();
  const end = { seq: state.lastSeq, messageId: intact?.seq === state.lastSeq ? intact.messageId : null };
  if (state.lastSeq > (intact?.seq ?? 0) && state.messages > 0) {
    await scan(stream, intact?.seq ?? 0, signal, (message) => {
      const id = outlet.idOf(message);
      if (id !== undefined && present.size < MAX_REMEMBERED) present.add(id);
      if (message.seq === state.lastSeq) end.messageId = id ?? null;
    });
  }
  return { positions, end, present };
}
