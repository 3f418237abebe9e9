import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A token's latest one-time sign-in code. */
@Entity('sign_in_codes')
export class SignInCodeRow {
  @PrimaryColumn('text')
  token_id!: string;

  @Column('text')
  code_hash!: string;

  @Column('bytea')
  encrypted_token!: Buffer;

  @Column('timestamptz')
  expires_at!: Date;
}
