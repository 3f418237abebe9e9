import { Injectable } from '@nestjs/common';
import { type Batch, decodeFrame, type DeliveryFact, encodeFrame, frameBytes, NO_BODY } from '#libs/messages';
import { placeOfEvidence } from '#libs/model';
import { Database, lines } from '#libs/postgres';
import { BodyKeys } from './body-keys.js';
import { recentBatches } from './cache.js';
import { DamagedError, decrypt, encrypt } from './cipher.js';
import { type ErasedBodies, frameWithout } from './erasure.js';
import { FRAME_BYTES } from './listing.js';

const READ_BYTES = 8 * 2 ** 20;

/** A delivery as it arrived. */
export interface StoredBody {
  body: Buffer;
  contentType: string | null;
  /** The vendor's event headers. */
  headers: Record<string, string>;
  /** The sender's query, without its `?`. */
  query?: string | undefined;
}

/** With the fact that was stored beside it. */
export interface KeptBody extends StoredBody {
  fact: DeliveryFact;
}

/** One row of `evidence.bodies`: the kept bodies of one batch, encrypted together. */
export interface SealedBatch {
  batchId: string;
  workspaceIds: string[];
  /** Their size before compression. */
  frameBytes: number;
  keyId: string;
  parts: Buffer[];
}

/** A batch with the frame that it came in. */
export interface FramedBatch extends Batch {
  frame: Uint8Array;
}

function bodyIn(batch: Batch, index: number, workspaceId: string): KeptBody | null | undefined {
  const fact = batch.facts[index];
  if (fact?.kind !== 'delivery' || fact.workspace_id !== workspaceId) return undefined;
  if (fact.erased) return null;
  return { body: batch.bodies[index]!, contentType: fact.content_type, headers: fact.headers, query: fact.query, fact };
}

/** The encrypted body store. Evidence writes what `seal` gives it; the data plane reads. */
@Injectable()
export class Bodies {
  constructor(
    private readonly database: Database,
    private readonly keys: BodyKeys,
  ) {}

  /** Gives undefined if nothing is to be kept. Where all is, as is usual, the frame is encrypted as it came. */
  async seal(batch: FramedBatch, keep: readonly boolean[]): Promise<SealedBatch | undefined> {
    if (!keep.includes(true)) return undefined;
    const facts = batch.facts.map((fact, index) => (keep[index] ? fact : null));
    const bodies = batch.bodies.map((body, index) => (keep[index] ? body : NO_BODY));
    const frame = keep.includes(false)
      ? encodeFrame(
          batch.id,
          batch.replyTo,
          facts.map((fact) => JSON.stringify(fact)),
          bodies,
        )
      : batch.frame;
    recentBatches.set({ id: batch.id, replyTo: batch.replyTo, facts, bodies }, frameBytes(batch.frame));
    const workspaceIds = [...new Set(facts.filter((fact) => fact !== null).map((fact) => fact.workspace_id))];
    return {
      batchId: batch.id,
      workspaceIds,
      frameBytes: frameBytes(frame),
      ...(await this.sealBytes(batch.id, frame)),
    };
  }

  async sealBytes(id: string, bytes: Uint8Array): Promise<Pick<SealedBatch, 'keyId' | 'parts'>> {
    const key = await this.keys.current();
    return { keyId: key.id, parts: encrypt(key.bytes, id, bytes) };
  }

  async openBytes(id: string, keyId: string, sealed: Buffer): Promise<Buffer> {
    return decrypt(await this.keys.byId(keyId), id, sealed);
  }

  /** The frame that `sealBytes` was given under this id. */
  async open(id: string, keyId: string, sealed: Buffer): Promise<Batch> {
    const batch = decodeFrame(await this.openBytes(id, keyId, sealed));
    if (!batch) throw new Error(`the stored batch ${id} is in a form that this version cannot read`);
    return batch;
  }

  /**
   * A stored frame, encrypted again under the same key, without the bodies, queries and headers of these deliveries.
   * Undefined if it has none of them left.
   */
  async without(id: string, keyId: string, sealed: Buffer, erased: ErasedBodies): Promise<Buffer | undefined> {
    const batch = await this.openIfIntact(id, keyId, sealed);
    const frame = batch && frameWithout(batch, erased);
    return frame && Buffer.concat(encrypt(await this.keys.byId(keyId), id, frame));
  }

  /** As `open`, but undefined where the stored bytes are damaged or are no frame. */
  async openIfIntact(id: string, keyId: string, sealed: Buffer): Promise<Batch | undefined> {
    return this.openBytes(id, keyId, sealed).then(decodeFrame, (error: unknown) => {
      if (!(error instanceof DamagedError)) throw error;
      return undefined;
    });
  }

  /**
   * The events' bodies, in the order asked. Null where a body was erased. Undefined where it was not kept, has expired,
   * is damaged, or is another workspace's.
   */
  async read(wanted: readonly { workspaceId: string; evidenceId: string }[]): Promise<(KeptBody | null | undefined)[]> {
    const found = Array.from<KeptBody | null | undefined>({ length: wanted.length });
    const missing = new Map<string, ((batch: Batch) => void)[]>();
    wanted.forEach(({ workspaceId, evidenceId }, at) => {
      const { batchId, index } = placeOfEvidence(evidenceId);
      const batch = recentBatches.get(batchId);
      if (batch) {
        found[at] = bodyIn(batch, index, workspaceId);
        return;
      }
      const takers = missing.get(batchId) ?? [];
      missing.set(batchId, takers);
      takers.push((loaded) => {
        const stored = bodyIn(loaded, index, workspaceId);
        // A copy, so that a small body does not keep its whole batch in memory.
        found[at] = stored && (loaded.bodies.length > 1 ? { ...stored, body: Buffer.from(stored.body) } : stored);
      });
    });
    for await (const batch of this.load([...missing.keys()]))
      for (const take of missing.get(batch.id) ?? []) take(batch);
    return found;
  }

  /** The stored batches among these, in order of id, a bounded number of bytes at a time. */
  async *load(batchIds: readonly string[]): AsyncGenerator<Batch> {
    for (let rest = batchIds; rest.length > 0;) {
      const { generation } = recentBatches;
      const rows = await this.database.query<{ batch_id: string; key_id: string; sealed: Buffer; bytes: number }>(
        `SELECT batch_id, key_id, sealed, ${FRAME_BYTES} AS bytes FROM (
           SELECT *, sum(${FRAME_BYTES}) OVER (ORDER BY batch_id) - ${FRAME_BYTES} AS bytes_before
           FROM evidence.bodies WHERE batch_id = ANY (string_to_array($1, E'\\n'))
         ) sized WHERE bytes_before < ${READ_BYTES} ORDER BY batch_id`,
        [lines(rest)],
      );
      for (const { batch_id, key_id, sealed, bytes } of rows) {
        const batch = await this.open(batch_id, key_id, sealed).catch((error: unknown) => {
          if (!(error instanceof DamagedError)) throw error;
        });
        if (!batch) continue;
        if (generation === recentBatches.generation) recentBatches.set(batch, bytes);
        yield batch;
      }
      const last = rows.at(-1)?.batch_id;
      rest = last === undefined ? [] : rest.filter((batchId) => batchId > last);
    }
  }
}
