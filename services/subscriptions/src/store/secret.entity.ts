import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Envelope } from '#libs/secrets';

/** A sealed secret. It is stored apart from the events, which are permanent, so that it can be erased. */
@Entity('secrets')
export class SecretRow {
  /** The key, in the CONFIG bucket, of the entity that uses it. */
  @PrimaryColumn('text')
  owner!: string;

  @PrimaryColumn('text')
  secret_ref!: string;

  @Column('json')
  envelope!: Envelope;
}
