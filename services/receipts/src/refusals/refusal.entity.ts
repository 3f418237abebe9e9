import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Refusals, Source } from '#libs/model';

/** One row for each source and cause, whatever the number of requests. */
@Entity('refusals')
export class RefusalRow {
  @PrimaryColumn('text')
  workspace_id!: string;

  @PrimaryColumn('text')
  source_key!: string;

  @PrimaryColumn('text')
  cause!: string;

  @Column('json')
  source!: Source;

  @Column('bigint')
  count!: number;

  @Column('timestamptz')
  last_at!: Date;

  /** The latest `RefusalSample`s as JSON text, newest first. */
  @Column('text', { array: true })
  samples!: string[];

  /** Empty in a row that was last written before this column was added. */
  @Column('json', { array: true })
  reports!: Refusals['reports'];
}
