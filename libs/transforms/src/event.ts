import { eventData } from '#libs/model';
import { readStoredBody } from '#libs/signatures';
import type { TransformInput } from './types.js';

const utf8 = new TextDecoder();

export function textOf({ body }: TransformInput): string {
  return utf8.decode(body);
}

export function headersIn({ headers }: TransformInput): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** A name that comes more than once has a list of its values. */
function parametersOf(query: string | undefined): Record<string, string | string[]> {
  const parameters = new Map<string, string[]>();
  for (const [name, value] of query ? new URLSearchParams(query) : []) {
    if (!parameters.get(name)?.push(value)) parameters.set(name, [value]);
  }
  return Object.fromEntries([...parameters].map(([name, values]) => [name, values.length > 1 ? values : values[0]!]));
}

/** The transform's argument, less `text`, as JSON. A big integer becomes a string of `mark` and its digits. */
export function encodeEvent(input: TransformInput, mark: string): { json: string; hasMarks: boolean } {
  const { evidence, body, headers, query } = input;
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const event = {
    id: evidence.delivery_id ?? evidence.evidence_id,
    type: evidence.event_type,
    data:
      eventData(evidence, readStoredBody(evidence.signature_profile, bytes, headers['content-type'] ?? null)) ?? null,
    headers: headersIn(input),
    query: parametersOf(query),
    received_at: evidence.received_at,
  };
  try {
    return { json: JSON.stringify(event), hasMarks: false };
  } catch {
    // It throws at a big integer, and is several times faster without a replacer.
    const json = JSON.stringify(event, (_key, value: unknown) => (typeof value === 'bigint' ? mark + value : value));
    return { json, hasMarks: true };
  }
}
