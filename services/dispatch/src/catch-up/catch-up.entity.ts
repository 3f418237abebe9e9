import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { CatchUpProblem } from '#libs/model';

/** How far the vendor's list has been read. Its times are by the vendor's clock. */
export interface Position {
  /** The settings that it was reached with. Under others, reading starts afresh. */
  settings: string;
  readToMs: number;
  /** A walk through GitHub's list that was interrupted: its next page, and the time of its first row. */
  walk?: { next: string; newestMs: number };
}

/** What the ledger says of a Stripe source. */
export interface History {
  ledgerPosition: number;
  /** What the source received before this time is unknown, since retention had cut it from the ledger. */
  knownFromMs: number;
  /** Each event type that it has received, with the subscription that received it last. */
  types: [type: string, subscriptionId: string][];
}

/** How the last round ended. */
export interface Ending {
  /** The source's `version`. What went wrong under other settings or another token is not reported. */
  version: string;
  problem: CatchUpProblem | null;
  /** The vendor's rate limit allows no request before this time. */
  notBeforeMs: number;
}

/** One source that catches up. */
@Entity('catch_ups')
export class CatchUpRow {
  @PrimaryColumn('text')
  connection_id!: string;

  /** Any replica counts a request here, and the leader sets `served` to it after a round that started later. */
  @Column('int')
  requested!: number;

  @Column('int')
  served!: number;

  /** The events that were asked for again or fetched, in all rounds. */
  @Column('int')
  count!: number;

  @Column('timestamptz', { nullable: true })
  caught_up_at!: Date | null;

  @Column('json', { nullable: true })
  position!: Position | null;

  @Column('json', { nullable: true })
  history!: History | null;

  @Column('json', { nullable: true })
  ending!: Ending | null;
}
