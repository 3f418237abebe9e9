import { ArrayMaxSize, ArrayMinSize, IsArray, Matches } from 'class-validator';
import { HELD_ID } from '#libs/model';
import { MayBeAbsent } from './fields.js';

export class HeldSelection {
  /** Without it, all that the subscription holds. */
  @MayBeAbsent()
  @Matches(HELD_ID, { each: true, message: '$property must be ids of held deliveries' })
  @ArrayMaxSize(500)
  @ArrayMinSize(1)
  @IsArray()
  held_ids?: string[];
}
