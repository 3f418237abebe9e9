import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AuditEvent } from '#libs/model';

/** An audit event that changed no configuration, such as a retry or the reading of a body. */
@Entity('activity')
export class ActivityRow {
  @PrimaryColumn('bigint', { transformer: { from: Number, to: String } })
  version!: number;

  @Column('text')
  event_id!: string;

  @Column('text')
  workspace_id!: string;

  @Column('text')
  action!: string;

  @Column('timestamptz')
  occurred_at!: Date;

  @Column('json')
  event!: AuditEvent;
}
