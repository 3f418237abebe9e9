import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Envelope } from '#libs/secrets';

/** A key that encrypts bodies, sealed under a KEK. Dispatch reads and adds these too, so the schema is named. */
@Entity('body_keys', { schema: 'evidence' })
export class BodyKeyRow {
  /** These sort by the time when each was made. */
  @PrimaryColumn('text')
  key_id!: string;

  @Column('text')
  kek_id!: string;

  @Column('json')
  envelope!: Envelope;
}
