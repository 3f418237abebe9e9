const decoder = new TextDecoder();

export function decodeJson<Value>(data: Uint8Array): Value {
  return JSON.parse(decoder.decode(data)) as Value;
}

/** A reply's first byte says what the rest is. */
const BYTES = 0;
const JSON_TEXT = 1;
const FAILURE = 2;

export function encodeReply(value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return Buffer.concat([Uint8Array.of(BYTES), value]);
  return Buffer.from(String.fromCharCode(JSON_TEXT) + JSON.stringify(value ?? null));
}

export const FAILED_REPLY = Uint8Array.of(FAILURE);

export function decodeReply(subject: string, reply: Uint8Array): unknown {
  if (reply[0] === BYTES) return reply.subarray(1);
  if (reply[0] === JSON_TEXT) return decodeJson(reply.subarray(1));
  throw new Error(`the service on ${subject} could not answer`);
}
