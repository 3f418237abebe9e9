import { IsIn, IsOptional, IsString, Matches, MaxLength } from 'class-validator';
import { type Role, ROLES, WORKSPACE_ID } from '#libs/model';
import { IsInstant, IsLabel, IsName, MayBeAbsent } from './fields.js';
import { PageQuery } from './queries.js';

export class NewWorkspace {
  @Matches(WORKSPACE_ID, { message: '$property must be "ws_" and 1 to 64 letters, digits, "_" or "-"' })
  workspace_id!: string;
}

export class NewToken {
  @IsName()
  name!: string;

  @IsIn(ROLES)
  role!: Role;

  /** From this time on it gets 401. By default, never. */
  @IsOptional()
  @IsInstant()
  expires_at?: string | null;
}

export class AuditQuery extends PageQuery {
  /** One action such as `bodies.erase`, all of a kind such as `routine`, or several of either with commas between. */
  @IsOptional()
  @MaxLength(1024)
  @IsString()
  action?: string;
}

export class NewSubscriber {
  @IsName()
  name!: string;

  /** Takes only this routine's runs. */
  @MayBeAbsent()
  @IsLabel()
  routine_id?: string;
}

export class KekReplacement {
  /** The first 8 bytes, in hex, of the SHA-256 of the new public key in DER. */
  @Matches(/^[0-9a-f]{16}$/, { message: '$property must be 16 lowercase hex digits' })
  kek_id!: string;
}
