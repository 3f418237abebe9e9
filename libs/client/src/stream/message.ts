import type { Msg } from 'nats';
import { messageOf } from '../consumer.js';
import { NO_TYPE, WebhookEvent } from '../event.js';

/** From `$JS.ACK.stream.consumer.DELIVERIES.…`. Newer servers put a domain and an account before the stream. */
export function attemptOf({ reply = '' }: Msg): number {
  const tokens = reply.split('.');
  return Number(tokens[tokens.length === 9 ? 4 : 6]);
}

export function headersOf(message: Msg): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, values] of message.headers ?? []) headers[name.toLowerCase()] = values.join(', ');
  return headers;
}

/** Undefined if the body has been erased. The URL is a credential, so no error shows more than its origin. */
export async function fetchBody(url: string, signal: AbortSignal): Promise<Buffer | undefined> {
  try {
    const response = await fetch(url, { signal });
    const body = Buffer.from(await response.arrayBuffer());
    if (response.status === 410) return undefined;
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return body;
  } catch (error) {
    const why = messageOf(error).replaceAll(url, 'the URL');
    throw new Error(
      `Its body could not be fetched from ${URL.parse(url)?.origin}, Hookwell's HOOKWELL_RUNS_URL: ${why}`,
    );
  }
}

/** A message of RUNS is a CloudEvent in binary mode. */
export function eventOf(
  message: Msg,
  { 'ce-dataref': _credential, ...headers }: Record<string, string>,
  { buffer, byteOffset, length }: Uint8Array,
  signal: AbortSignal,
): WebhookEvent {
  return new WebhookEvent({
    id: headers['ce-id'],
    type: decodeURIComponent(headers['ce-type'] ?? NO_TYPE),
    headers,
    body: Buffer.from(buffer, byteOffset, length),
    query: headers['hookwell-query'],
    routineId: message.subject.slice(message.subject.lastIndexOf('.') + 1),
    receivedAt: headers['ce-time'],
    attempt: attemptOf(message),
    signal,
  });
}
