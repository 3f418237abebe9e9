import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A routine whose receipts are no longer projected. */
@Entity('deleted_routines')
export class DeletedRoutineRow {
  @PrimaryColumn('text')
  routine_id!: string;

  /** All of its receipts have been deleted. */
  @Column('boolean')
  swept!: boolean;
}
