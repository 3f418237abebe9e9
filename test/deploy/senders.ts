import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '#test/eventually';

/** Has each sender post again and again, from before `change` until after it, and gives every result. */
export async function sendDuring<Sent>(
  senders: (() => Promise<Sent>)[],
  change: () => Promise<unknown>,
): Promise<Sent[]> {
  const sent = senders.map((): Sent[] => []);
  const deadlineMs = performance.now() + 240_000;
  const done = new AbortController();
  const sending = Promise.all(
    senders.map(async (send, turn) => {
      while (!done.signal.aborted && performance.now() < deadlineMs) {
        sent[turn].push(await send());
        await sleep(25);
      }
    }),
  );
  const untilEachSentMore = (before = sent.map(({ length }) => length)) =>
    eventually(() => {
      if (sent.some(({ length }, turn) => length < before[turn] + 2)) throw new Error('A sender is stuck.');
    }, 90_000);
  try {
    await untilEachSentMore();
    await change();
    await untilEachSentMore();
  } finally {
    done.abort();
    await sending;
  }
  return sent.flat();
}
