import { Column, Entity, PrimaryColumn } from 'typeorm';

/** An alert that is open, or was resolved within the hour. */
@Entity('alerts')
export class AlertRow {
  @PrimaryColumn('text')
  workspace_id!: string;

  @PrimaryColumn('text')
  kind!: string;

  @PrimaryColumn('text')
  subject!: string;

  @Column('timestamptz')
  opened_at!: Date;

  @Column('timestamptz', { nullable: true })
  resolved_at!: Date | null;

  /** How often this kind was opened for this subject, in the clock hour of `opened_at`. */
  @Column('int')
  times_this_hour!: number;

  /** The routines that it was sent to, and so are told when it is resolved. */
  @Column('text', { array: true })
  routine_ids!: string[];

  /** The `data` of its first event. The resolution repeats it, so that the same filters match both. */
  @Column('json')
  data!: Record<string, string | number | null>;
}
