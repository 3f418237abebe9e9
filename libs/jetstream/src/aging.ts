import { millis } from 'nats';
import { JETSTREAM, unless } from './errors.js';
import type { Stream } from './stream.js';
import { addTemporary, removeTemporary, temporary } from './temporaries.js';

/** By the time that it gives a new consumer, since nats-server 2.9 has no other way to tell. */
async function brokerNowMs(stream: Stream): Promise<number> {
  const name = await addTemporary(stream, temporary({}));
  try {
    return Date.parse((await (await stream.manager()).consumers.info(stream.spec.name, name)).created);
  } finally {
    await removeTemporary(stream, name);
  }
}

/**
 * The sequences of the oldest messages, `limit` at most, that the stream will drop for their age within `soonMs`.
 * The broker's clock decides, as it does for the drop. This process's, which may be wrong, only says when to ask.
 */
export async function soonToExpire(stream: Stream, soonMs: number, limit: number): Promise<number[]> {
  const { streams } = await stream.manager();
  const { config, state } = await streams.info(stream.spec.name);
  const ageMs = millis(config.max_age) - soonMs;
  if (state.messages === 0 || ageMs <= 0 || Date.now() - Date.parse(state.first_ts) < ageMs) return [];
  const cutoffMs = (await brokerNowMs(stream)) - ageMs;
  const seqs: number[] = [];
  while (seqs.length < limit) {
    const next = { seq: (seqs.at(-1) ?? 0) + 1, next_by_subj: '>' };
    const message = await unless(JETSTREAM.noMessage, streams.getMessage(stream.spec.name, next));
    if (!message || message.time.getTime() > cutoffMs) break;
    seqs.push(message.seq);
  }
  return seqs;
}
