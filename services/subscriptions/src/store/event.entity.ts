import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Actor } from '#libs/model';
import type { ConfigurationEvent, StoredEvent } from './events.js';

/** One event of the installation's single, gapless sequence. Events are never changed or removed. */
@Entity('events')
export class EventRow implements StoredEvent {
  @PrimaryColumn('int')
  version!: number;

  @Column('text')
  event_id!: string;

  @Column('text')
  workspace_id!: string;

  @Column('json')
  actor!: Actor;

  @Column('timestamptz')
  occurred_at!: Date;

  @Column('json')
  event!: ConfigurationEvent;

  @Column('smallint')
  format!: number;
}
