/** Leaves a message well within a broker's default `max_payload`. */
export const CHUNK_BYTES = 512 * 1024;

/** A chunk starts with its payload's id, padded with spaces, then its own index and the number of chunks. */
const ID_BYTES = 32;
const HEAD_BYTES = ID_BYTES + 4;

/** Splits a payload into messages. `id` is ASCII of at most 32 characters, and the same id means the same payload. */
export function* chunksOf(id: string, payload: Buffer): Generator<Buffer> {
  const count = Math.max(Math.ceil(payload.length / CHUNK_BYTES), 1);
  for (let index = 0; index < count; index++) {
    const head = Buffer.alloc(HEAD_BYTES, id.padEnd(HEAD_BYTES));
    head.writeUInt16BE(index, ID_BYTES);
    head.writeUInt16BE(count, ID_BYTES + 2);
    yield Buffer.concat([head, payload.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES)]);
  }
}

export interface Assembled<Message> {
  payload: Uint8Array;
  /** Every message that carried a chunk of it, repeats too. */
  messages: Message[];
}

interface Incomplete<Message> {
  chunks: Map<number, Buffer>;
  messages: Message[];
  lastAtMs: number;
}

/** Joins chunks, which may come in any order, more than once, and between those of other payloads. */
export class Assembler<Message extends { data: Uint8Array }> {
  private readonly incomplete = new Map<string, Incomplete<Message>>();

  /** Gives the payload that this message completes. A message that is no chunk is given back as a payload. */
  add(message: Message, nowMs: number): Assembled<Message> | undefined {
    const data = Buffer.from(message.data.buffer, message.data.byteOffset, message.data.length);
    const isChunk = data.length >= HEAD_BYTES && data.readUInt16BE(ID_BYTES) < data.readUInt16BE(ID_BYTES + 2);
    if (!isChunk) return { payload: data, messages: [message] };
    const [index, count] = [data.readUInt16BE(ID_BYTES), data.readUInt16BE(ID_BYTES + 2)];
    const key = `${data.toString('latin1', 0, ID_BYTES)}${count}`;
    const { chunks, messages } = this.incomplete.get(key) ?? {
      chunks: new Map<number, Buffer>(),
      messages: [] as Message[],
    };
    chunks.set(index, data.subarray(HEAD_BYTES));
    messages.push(message);
    if (chunks.size < count) return void this.incomplete.set(key, { chunks, messages, lastAtMs: nowMs });
    this.incomplete.delete(key);
    return { payload: Buffer.concat(Array.from({ length: count }, (_, each) => chunks.get(each)!)), messages };
  }

  /** Forgets the incomplete payloads that have had no chunk since `ms`, and gives their messages. */
  dropIdleSince(ms: number): Message[] {
    const idle = [...this.incomplete].filter(([, { lastAtMs }]) => lastAtMs <= ms);
    for (const [key] of idle) this.incomplete.delete(key);
    return idle.flatMap(([, { messages }]) => messages);
  }
}
