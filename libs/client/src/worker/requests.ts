import { SECOND_MS } from '../../../model/src/index.js';
import { ApiError } from '../client.js';
import { type Contact, messageOf } from '../consumer.js';
import { waitAtMost } from '../waiting.js';

const RETRY_MS = SECOND_MS;

/** A connection that a sleep or a change of network has left dead says nothing, so every request has a time-out. */
const ANSWER_MS = 10 * SECOND_MS;

function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && error.status >= 400 && error.status < 500 && ![408, 429].includes(error.status);
}

/**
 * Makes one request, which the server may hold for `waitsMs`. It throws if the server refuses it. If the request is
 * stopped it gives undefined, and if it may work later it gives undefined after a pause.
 */
export async function tryRequest<Value>(
  { contact, stop, waitsMs = 0 }: { contact: Contact; stop: AbortSignal; waitsMs?: number },
  request: (signal: AbortSignal) => Promise<Value>,
): Promise<Value | undefined> {
  const own = new AbortController();
  const abort = (): void => own.abort(new Error('no answer in time'));
  const timer = setTimeout(abort, waitsMs + ANSWER_MS);
  stop.addEventListener('abort', abort);
  try {
    const value = await request(own.signal);
    contact.regained();
    return value;
  } catch (error) {
    if (isRefusal(error)) throw error;
    if (!stop.aborted) contact.lost(messageOf(error));
    await waitAtMost(RETRY_MS, { signal: stop });
    return undefined;
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', abort);
  }
}
