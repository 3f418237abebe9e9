import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The position up to which retention has deleted a workspace's ledger. */
@Entity('cuts')
export class CutRow {
  @PrimaryColumn('text')
  workspace_id!: string;

  @Column('bigint')
  position!: number;

  /** The signed statement that says so. */
  @Column('text')
  line!: string;
}
