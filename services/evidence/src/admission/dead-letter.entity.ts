import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { SetAsideFact } from '#libs/api';

/** A message from INTAKE that holds something which cannot be processed. Users see it as "set aside". */
@Entity('set_aside')
export class DeadLetterRow {
  @PrimaryColumn('text')
  sha256!: string;

  @Column({ type: 'timestamptz', insert: false })
  set_aside_at!: Date;

  @Column('simple-json')
  facts!: SetAsideFact[];

  @Column('text')
  key_id!: string;

  /** The message, encrypted like a body. */
  @Column('bytea', { select: false })
  sealed!: Buffer;
}
