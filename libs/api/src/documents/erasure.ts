import { ArrayMaxSize, ArrayMinSize, IsBoolean, IsString, Length, Matches } from 'class-validator';
import { EVIDENCE_ID } from '#libs/model';
import { MayBeAbsent } from './fields.js';
import { ReceiptFilters } from './queries.js';

/** Either `evidence_ids` or `text`. The filters narrow both, as they do a search. */
export class Erasure extends ReceiptFilters {
  @MayBeAbsent()
  @Matches(EVIDENCE_ID, { message: 'each of $property must be the evidence_id of a receipt', each: true })
  @ArrayMaxSize(1000)
  @ArrayMinSize(1)
  evidence_ids?: string[];

  /** Found as a search finds it, and also in queries, kept headers, and held or set-aside deliveries. Case matters. */
  @MayBeAbsent()
  @Length(1, 1024)
  @IsString()
  text?: string;

  /** Count, and change nothing. */
  @MayBeAbsent()
  @IsBoolean()
  dry_run?: boolean;
}
