import { Injectable } from '@nestjs/common';
import { CacheInvalidation, recentBatches } from '#libs/bodies';
import { scan } from '#libs/jetstream';
import { SOURCE_PREFIX } from '#libs/ledger';
import { placeOfEvidence } from '#libs/model';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { ERASED_PER_STEP } from './deleted-routines.js';
import type { StreamWriter } from './writer.js';

const IDS_PER_SCAN = 100_000;
const LOOK_EVERY_MS = 5000;
const AWAIT_DELETION_MS = 20;

interface Erasure {
  evidence_id: string;
  workspace_id: string;
}

/** Takes erased bodies out of RUNS: first runs, replays and subscribers' copies alike. */
@Injectable()
export class ErasedRuns {
  /** The messages that have been found and not yet erased. */
  private seqs: number[] = [];

  constructor(
    private readonly database: Database,
    private readonly caches: CacheInvalidation,
  ) {}

  get areErased(): boolean {
    return this.seqs.length === 0;
  }

  /** For one term of leadership, finds the messages for `eraseSome`, and calls `onFound` when there are some. */
  async search(writer: StreamWriter, signal: AbortSignal, onFound: () => void): Promise<void> {
    // A broker that lost its tail has given an earlier term's sequences to other messages.
    this.seqs = [];
    while (!signal.aborted) {
      const erasures = await this.database.query<Erasure>(`TABLE evidence.stream_erasures LIMIT ${IDS_PER_SCAN}`);
      if (erasures.length === 0) {
        await this.caches.wakeup.wait(LOOK_EVERY_MS, signal);
        continue;
      }
      this.seqs = await this.find(writer, erasures, signal);
      onFound();
      while (!this.areErased && !signal.aborted) await pause(AWAIT_DELETION_MS, signal);
      if (signal.aborted) return;
      await this.database.query(
        'DELETE FROM evidence.stream_erasures WHERE (evidence_id, workspace_id) IN (SELECT * FROM unnest($1::text[], $2::text[]))',
        [erasures.map((each) => each.evidence_id), erasures.map((each) => each.workspace_id)],
      );
    }
  }

  /** Erases a bounded number of messages, and gives their sequences. */
  async eraseSome(writer: StreamWriter): Promise<number[]> {
    const seqs = this.seqs.slice(0, ERASED_PER_STEP);
    await writer.erase(seqs);
    this.seqs = this.seqs.slice(seqs.length);
    return seqs;
  }

  /** The stream has no index by event, so this reads the headers of all its messages. */
  private async find(writer: StreamWriter, erasures: Erasure[], signal: AbortSignal): Promise<number[]> {
    // Once the write under way has ended, nothing can publish these bodies again.
    recentBatches.forget(erasures.map(({ evidence_id }) => placeOfEvidence(evidence_id).batchId));
    await writer.exclusively(() => Promise.resolve());
    const wanted = new Set(erasures.map((each) => `${SOURCE_PREFIX}${each.workspace_id} ${each.evidence_id}`));
    const seqs: number[] = [];
    await scan(writer.stream, { afterSeq: 0, headersOnly: true }, signal, (message) => {
      if (wanted.has(`${message.header('ce-source')} ${message.header('ce-evidenceid')}`)) seqs.push(message.seq);
    });
    return seqs;
  }
}
