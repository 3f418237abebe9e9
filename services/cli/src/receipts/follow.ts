import { setTimeout as sleep } from 'node:timers/promises';
import type { ReceiptChanges } from '#libs/api';
import { ApiError } from '#libs/client';
import type { Client } from '../shared/client.js';
import { note } from '../shared/output.js';

const IDLE_MS = 400;
const RETRY_MS = 1000;

function isPassing(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status >= 500 || error.status === 429;
}

/** Every change after a position, until stopped. After an outage it goes on from where it was. */
export async function* followReceipts(
  client: Client,
  after: number,
  stop: AbortSignal,
): AsyncGenerator<ReceiptChanges> {
  const stopped = (): void => request.abort();
  let request = new AbortController();
  let lost = false;
  stop.addEventListener('abort', stopped, { once: true });
  while (!stop.aborted) {
    request = new AbortController();
    const timer = setTimeout(stopped, 30_000);
    let changes: ReceiptChanges | undefined;
    try {
      changes = await client.call('followReceipts', { query: { after }, signal: request.signal });
    } catch (error) {
      if (stop.aborted) return;
      if (!isPassing(error)) throw error;
      if (!lost) note(`warning: ${(error as Error).message}\nTrying again. Nothing will be missed.`);
    } finally {
      clearTimeout(timer);
    }
    if (changes && lost) note('Connected again.');
    lost = !changes;
    if (changes) yield changes;
    after = changes?.position ?? after;
    if (!changes?.more) await sleep(lost ? RETRY_MS : IDLE_MS, undefined, { signal: stop }).catch(() => {});
  }
}
