import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import * as rules from './progress.js';

const CAPACITY = 6;
const MOVES = ['publish', 'foreign', 'deliver', 'ackOldest', 'ackNewest', 'look', 'serve', 'restart'] as const;

/** A small stream, a consumer whose ack floor moves past what is dropped, and the steps of catch-up. */
function world() {
  // A message's sequence is its index plus one. Another workspace's has position 0.
  const messages: { position: number; isCopy: boolean }[] = [];
  const handled = new Set<number>();
  let [head, deliveredSeq, unacked, progress] = [0, 0, [] as number[], rules.startingAt(0)];
  const firstSeq = () => Math.max(messages.length - CAPACITY, 0) + 1;
  const originals = (after: number, until: number) =>
    messages.slice(after, until).flatMap(({ position, isCopy }) => (position && !isCopy ? position : []));
  const pending = () => (unacked = unacked.filter((seq) => seq >= firstSeq()));
  const next = () =>
    messages.findIndex(
      ({ position, isCopy }, at) =>
        at >= Math.max(deliveredSeq, firstSeq() - 1) && position > 0 && isCopy === rules.isCatchingUp(progress),
    ) + 1;
  const ack = (seq?: number) => seq && handled.add(messages[seq - 1].position);

  const moves = {
    publish: () => messages.push({ position: ++head, isCopy: false }),
    foreign: () => messages.push({ position: 0, isCopy: false }),
    deliver() {
      if (next()) unacked.push((deliveredSeq = next()));
      else deliveredSeq = messages.length;
    },
    ackOldest: () => ack(pending().shift()),
    ackNewest: () => ack(pending().pop()),
    restart: () => (progress = rules.afterLoss(progress, Math.max(messages.length - 2, 0))),
    look() {
      const lost = originals(progress.settledSeq, rules.droppedUntil(progress, firstSeq()));
      const dropped = lost.length > 0 ? { after: lost[0] - 1, until: lost.at(-1)! } : undefined;
      const floor = (pending()[0] ?? (next() || messages.length + 1)) - 1;
      progress = rules.acked(rules.overtaken(progress, firstSeq(), dropped), floor);
    },
    serve() {
      if (progress.owed.length === 0) return;
      if (!rules.isCatchingUp(progress)) {
        const seq = Math.max(deliveredSeq, progress.settledSeq);
        progress = rules.leaving(progress, seq, originals(0, seq).at(-1) ?? 0);
      }
      if (next()) return;
      const { after } = progress.owed[0];
      if (after < head) {
        const seq = messages.push({ position: after + 1, isCopy: true });
        progress = rules.copied(progress, after + 1, seq, seq);
      } else if (rules.hasCaughtUp(progress, head)) progress = rules.rejoined(progress);
    },
  };
  return { moves, state: () => ({ head, handled: handled.size, owed: progress.owed }) };
}

it('gets every entry to a subscriber, however reading, acks, drops and restarts interleave', () => {
  const property = fc.property(fc.array(fc.constantFrom(...MOVES), { maxLength: 150, size: 'max' }), (script) => {
    const { moves, state } = world();
    for (const move of script) moves[move]();
    for (let round = 0; round < 80; round++)
      for (const move of ['look', 'serve', 'deliver', 'ackOldest', 'ackOldest'] as const) moves[move]();
    expect(state()).toEqual({ head: state().head, handled: state().head, owed: [] });
  });
  fc.assert(property, { seed: 11, numRuns: 500 });
});
