import { IsOptional, Matches } from 'class-validator';
import { IsLabel } from './fields.js';

export class VersionSeen {
  /** The `version` that was read; for a subscription, that of its current key. If it has another by now, the answer is 409. */
  @IsOptional()
  @IsLabel()
  version?: string;
}

/** For a PUT, which makes or replaces. */
export class VersionSeenOrNew extends VersionSeen {
  /** `true` never replaces: if it exists, the answer is 409. */
  @IsOptional()
  @Matches(/^(?:true|false)$/, { message: '$property must be true or false' })
  only_new?: 'true' | 'false';
}
