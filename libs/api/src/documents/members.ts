import { Transform } from 'class-transformer';
import { IsEmail, IsIn, IsOptional } from 'class-validator';
import { MEMBER_ROLES, type MemberRole } from '#libs/model';
import { IsName } from './fields.js';
import { VersionSeen } from './version.js';

function Trimmed(): PropertyDecorator {
  return Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? value.trim() : value));
}

export class MemberChange {
  @IsIn(MEMBER_ROLES)
  role!: MemberRole;
}

/** Has an `email` or a `group`, not both. */
export class NewMember extends MemberChange {
  /** Case does not matter. */
  @IsOptional()
  @IsEmail({ require_tld: false }, { message: '$property must be one address, such as ada@example.com' })
  @Trimmed()
  email?: string | null;

  /** Exactly as the identity provider writes it in the `groups` claim. */
  @IsOptional()
  @IsName()
  @Trimmed()
  group?: string | null;
}

export class KeepTokensFlag extends VersionSeen {
  /** `true` keeps the member's `tokens` working. */
  @IsOptional()
  @IsIn(['true', 'false'])
  keep_tokens?: 'true' | 'false';
}
