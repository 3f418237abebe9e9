import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Where a routine's schedule goes on from. */
@Entity('schedules')
export class ScheduleRow {
  @PrimaryColumn('text', { name: 'routine_id' })
  routineId!: string;

  /** The time zone, a space and the cron. */
  @Column('text')
  rule!: string;

  @Column('bigint', { name: 'fired_through_ms' })
  firedThroughMs!: number;

  @Column('bigint', { name: 'rewound_from_ms', nullable: true })
  rewoundFromMs!: number | null;
}
