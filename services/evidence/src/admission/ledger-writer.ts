import { Injectable } from '@nestjs/common';
import { Bodies, BodyKeys, type FramedBatch, recentBatches, type SealedBatch } from '#libs/bodies';
import { frameBytes, LARGE_FRAME_BYTES } from '#libs/messages';
import { Database, type Sql } from '#libs/postgres';
import { type Admission, admit } from './admit.js';
import { type Candidate, candidatesOf } from './candidates.js';
import { append, deleteBodies, insertBodies, lockHeads, readKnown } from './statements.js';

interface Prepared {
  batch: FramedBatch;
  candidates: (Candidate | undefined)[];
}

/** What one commit is made of. */
interface Work {
  prepared: Prepared[];
  workspaceIds: string[];
  leavingHold?: true;
  /** Those whose bodies this transaction has stored already. */
  stored?: Prepared[];
}

/** `flat` and `flatMap` cost several times as much for each item. */
function joined<Item>(lists: readonly Item[][]): Item[] {
  const all: Item[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}

function soundOf(prepared: readonly Prepared[]): Candidate[] {
  return joined(prepared.map((each) => each.candidates)).filter((candidate) => candidate !== undefined);
}

function hasLargeBody({ batch, candidates }: Prepared): boolean {
  return frameBytes(batch.frame) > LARGE_FRAME_BYTES && candidates.length === 1 && candidates[0]?.keepBody === true;
}

function prepare(batches: readonly FramedBatch[]): Work {
  const prepared = batches.map((batch) => ({ batch, candidates: candidatesOf(batch) }));
  return { prepared, workspaceIds: [...new Set(soundOf(prepared).map((candidate) => candidate.workspaceId))] };
}

/** The ledger's only writer. */
@Injectable()
export class LedgerWriter {
  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly keys: BodyKeys,
  ) {}

  /**
   * Resolves once the batches are committed together. The first try holds no lock between its two statements, which
   * saves three round trips. If another replica came between them, or a workspace is new, the second locks the heads.
   */
  async commit(batches: readonly FramedBatch[]): Promise<Admission> {
    await this.keys.current();
    const work = prepare(batches);
    if (work.prepared.some(hasLargeBody)) return this.commitLarge(work);
    return (
      (await this.attempt(this.database, work)) ?? this.database.transaction((sql) => this.attemptLocked(sql, work))
    );
  }

  /** Appends deliveries that are leaving a hold, in the transaction that takes them out of it. */
  release(sql: Sql, batch: FramedBatch): Promise<Admission> {
    return this.attemptLocked(sql, { ...prepare([batch]), leavingHold: true });
  }

  /** Writes the large bodies before it locks the heads, so that their workspaces' other deliveries do not wait for that. */
  private async commitLarge(work: Work): Promise<Admission> {
    const large = work.prepared.filter(hasLargeBody);
    const sealed = await Promise.all(large.map(({ batch }) => this.bodies.seal(batch, [true])));
    return this.database.transaction(async (sql) => {
      const inserted: Prepared[] = [];
      for (const [index, each] of large.entries()) {
        if (await insertBodies(sql, sealed[index]!)) inserted.push(each);
        // The frame has come again, and what is stored may have been erased since.
        else recentBatches.forget([each.batch.id]);
      }
      const admission = await this.attemptLocked(sql, { ...work, stored: large });
      for (const { batch, candidates } of inserted)
        if (!admission.appended.has(candidates[0]!)) await deleteBodies(sql, batch.id);
      return admission;
    });
  }

  private async attemptLocked(sql: Sql, work: Work): Promise<Admission> {
    await lockHeads(sql, work.workspaceIds);
    const admission = await this.attempt(sql, work);
    if (!admission) throw new Error('a ledger head moved while it was locked');
    return admission;
  }

  private async attempt(
    sql: Sql,
    { prepared, workspaceIds, leavingHold, stored }: Work,
  ): Promise<Admission | undefined> {
    const candidates = joined(prepared.map((each) => each.candidates));
    const known = await readKnown(sql, workspaceIds, joined(soundOf(prepared).map((each) => each.markerKeys)));
    if (known.heads.size < workspaceIds.length) return undefined;
    const admission = admit(candidates, leavingHold ? { ...known, holding: new Set() } : known);
    if (admission.markers.size === 0) return admission;
    const sealed: SealedBatch[] = [];
    for (const each of prepared) {
      if (stored?.includes(each)) continue;
      const keep = each.candidates.map(
        (candidate) => candidate?.keepBody === true && admission.appended.has(candidate),
      );
      const batch = await this.bodies.seal(each.batch, keep);
      if (batch) sealed.push(batch);
    }
    return (await append(sql, known, admission, sealed)) ? admission : undefined;
  }
}
