import { Injectable } from '@nestjs/common';
import { Intake, record } from '#libs/messages';
import { Database } from '#libs/postgres';
import { pause, Wakeup } from '#libs/runtime';
import { Wakeups } from '../queue/wakeups.js';
import { progressFacts, revisionName, runIdIn } from './progress.js';
import { readRuns } from './rows.js';

/** About 2,000 runs. */
const PAGE_BYTES = 70_000;
const GATHER_MS = 50;
const LOOK_EVERY_MS = 5000;
const VACUUM_EVERY_RUNS = 20_000;

interface Note {
  number: number;
  revisions: string;
}

/** Carries each changed run's latest state to the ledger, and forgets it only when evidence has committed it. */
@Injectable()
export class Outbox {
  private readonly wakeup = new Wakeup();
  private sinceVacuum = 0;

  constructor(
    private readonly database: Database,
    private readonly intake: Intake,
    wakeups: Wakeups,
  ) {
    wakeups.listen(() => this.wakeup.call());
  }

  async step(signal: AbortSignal): Promise<void> {
    const notes = await this.database.query<Note>(
      `SELECT number, revisions FROM (
         SELECT *, sum(octet_length(revisions)) OVER (ORDER BY number) - octet_length(revisions) AS bytes_before
         FROM dispatch.outbox ORDER BY number LIMIT 500
       ) sized WHERE bytes_before < ${PAGE_BYTES} ORDER BY number`,
    );
    if (notes.length === 0) await this.wakeup.wait(LOOK_EVERY_MS, signal);
    else await this.send(notes);
    if (notes.reduce((bytes, { revisions }) => bytes + revisions.length, 0) < PAGE_BYTES)
      await pause(GATHER_MS, signal);
  }

  private async send(notes: Note[]): Promise<void> {
    const names = notes.map(({ revisions }) => revisions.split(' '));
    const runIds = names.flatMap((note) => note.map(runIdIn));
    const latest = new Map((await readRuns(this.database, runIds)).map((row) => [revisionName(row), row]));
    await record(
      this.intake,
      names.flatMap((note) => progressFacts(note, latest)),
    );
    await this.database.query(
      `DELETE FROM dispatch.outbox WHERE number = ANY ($1) AND set_config('synchronous_commit', 'off', true) = 'off'`,
      [notes.map(({ number }) => number)],
    );
    this.sinceVacuum += runIds.length;
    if (this.sinceVacuum < VACUUM_EVERY_RUNS) return;
    this.sinceVacuum = 0;
    // Each claim steps over the index entries of the runs that have ended, and autovacuum comes only once a minute.
    await this.database.query(
      'VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on) dispatch.parcels, dispatch.queue, dispatch.outbox, dispatch.freed_keys',
    );
  }
}
