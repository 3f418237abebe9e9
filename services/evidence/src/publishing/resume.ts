import { rewindConsumers, scan, type Stream, type StreamState } from '#libs/jetstream';
import { isCopySubject } from '#libs/ledger';
import type { Logger } from '#libs/runtime';
import type { Cursor, CursorHistory, StreamEnd } from './cursors.js';
import type { Channel } from './channel.js';
import type { Subscribers } from './subscribers.js';

/** Past this many, messages are published a second time instead of being remembered. */
const MAX_REMEMBERED = 500_000;

export interface Resumption {
  positions: Map<string, number>;
  end: StreamEnd;
  /** The ids of the messages that are in the stream although the positions do not cover them. */
  present: Set<string>;
}

/** Whether the stream still has the cursor's message. Sequences alone prove nothing: newer servers keep their last sequence and leave a hole where the messages were. */
async function isIntact(cursor: Cursor, stream: Stream, state: StreamState, channel: Channel): Promise<boolean> {
  if (cursor.messageId === null) return true;
  if (cursor.seq < state.firstSeq) return state.messages > 0 || cursor.ageMs > stream.spec.maxAgeMs! - 60_000;
  const message = await stream.find({ seq: cursor.seq });
  return message !== undefined && channel.idOf(message) === cursor.messageId;
}

/** Finds out what the stream really holds, after a crash, a change of publisher, or a broker that lost some or all of it. */
export async function resume(
  publisher: { stream: Stream; channel: Channel; cursors: CursorHistory; subscribers: Subscribers; logger: Logger },
  signal: AbortSignal,
): Promise<Resumption> {
  const { stream, channel, cursors, subscribers, logger } = publisher;
  await stream.ensure('owner');
  const state = await stream.state();
  let intact = await cursors.before(Number.MAX_SAFE_INTEGER, state.lastSeq);
  while (intact && !(await isIntact(intact, stream, state, channel)))
    intact = await cursors.before(intact.number, state.lastSeq);

  const consumers = await rewindConsumers(stream, state.lastSeq);
  await subscribers.restore(intact?.seq ?? 0);
  signal.throwIfAborted();
  const { positions, rewound } = await cursors.resumeAt(intact?.number ?? 0);
  if (rewound || consumers.length > 0)
    logger.warn({ consumers }, `${stream.spec.name} has lost messages; publishing them again`);

  const present = new Set<string>();
  const end = { seq: state.lastSeq, messageId: intact?.seq === state.lastSeq ? intact.messageId : null };
  if (state.lastSeq > (intact?.seq ?? 0) && state.messages > 0) {
    await scan(stream, { afterSeq: intact?.seq ?? 0 }, signal, (message) => {
      const id = channel.idOf(message);
      if (id !== undefined && !isCopySubject(message.subject) && present.size < MAX_REMEMBERED) present.add(id);
      if (message.seq === state.lastSeq) end.messageId = id ?? null;
    });
  }
  return { positions, end, present };
}
