import {
  ArrayMaxSize,
  ArrayMinSize,
  IsBoolean,
  IsIn,
  IsInt,
  IsNumber,
  IsObject,
  IsOptional,
  IsString,
  Length,
  Matches,
  Max,
  MaxLength,
  Min,
  ValidateNested,
} from 'class-validator';
import { Type } from 'class-transformer';
import { RUN_ID } from '#libs/model';
import { all, IsInstant, IsLabel, MayBeAbsent, Nested } from './fields.js';
import { ReceiptFilters, ReceiptQuery } from './queries.js';
import { Owner } from './routine.js';

const MAX_CLAIMED = 500;
const MAX_LEASE_LENGTH = 256;

const NOT_A_RUN_ID = { message: '$property must be the run_id of a receipt' };

function LeaseSeconds(): PropertyDecorator {
  return all(IsOptional(), IsNumber(), Min(1), Max(3600));
}

/** Without `routine_id` or `owner`, it takes runs of any routine with a `pull` target. */
export class Claim {
  @IsOptional()
  @IsLabel()
  routine_id?: string;

  @IsOptional()
  @Nested(Owner)
  owner?: Owner;

  /** The most runs to take. The default is 1. */
  @IsOptional()
  @Max(MAX_CLAIMED)
  @Min(1)
  @IsInt()
  max?: number;

  /** How long to wait if there is none. The default is 0. */
  @IsOptional()
  @Max(60)
  @Min(0)
  @IsNumber()
  wait_s?: number;

  /** The default is 60. */
  @LeaseSeconds()
  lease_s?: number;

  /** False leaves each run's prompt out, for a worker that reads only the body. */
  @IsOptional()
  @IsBoolean()
  prompt?: boolean;
}

export class Outcome {
  @MaxLength(MAX_LEASE_LENGTH)
  @IsString()
  lease!: string;

  /** `running` renews the lease. `retrying` gives the run back, to be offered again at once. The others end it. */
  @IsIn(['running', 'retrying', 'succeeded', 'failed'])
  status!: 'running' | 'retrying' | 'succeeded' | 'failed';

  /** The worker's own words. The first 2,048 bytes are kept, encrypted, with the attempt. */
  @IsOptional()
  @IsString()
  detail?: string;

  /** With `running`, the lease's new length. The default is the length that was claimed. */
  @LeaseSeconds()
  lease_s?: number;
}

export class RunOutcome extends Outcome {
  @Matches(RUN_ID, NOT_A_RUN_ID)
  run_id!: string;
}

function isBareSuccess(json: unknown): boolean {
  const { run_id, lease, status } = (json ?? {}) as Record<string, unknown>;
  return (
    status === 'succeeded' &&
    Object.keys(json as object).length === 3 &&
    typeof run_id === 'string' &&
    RUN_ID.test(run_id) &&
    typeof lease === 'string' &&
    lease.length <= MAX_LEASE_LENGTH
  );
}

export class Outcomes {
  @ValidateNested({ each: true })
  @IsObject({ each: true })
  @ArrayMaxSize(MAX_CLAIMED)
  @ArrayMinSize(1)
  @Type(() => RunOutcome)
  outcomes!: RunOutcome[];

  /** The validators take 8 µs for each outcome, and most reports hold nothing but successes. */
  static isUsual(json: { outcomes?: unknown }): boolean {
    const { outcomes } = json;
    if (!Array.isArray(outcomes) || Object.keys(json).length > 1) return false;
    return outcomes.length > 0 && outcomes.length <= MAX_CLAIMED && outcomes.every(isBareSuccess);
  }
}

/** The runs that fit everything given. At least one id or filter is needed. */
export class RunSelection extends ReceiptFilters {
  @MayBeAbsent()
  @Matches(RUN_ID, { ...NOT_A_RUN_ID, each: true })
  @ArrayMaxSize(1000)
  @ArrayMinSize(1)
  run_ids?: string[];

  /** Count, and change nothing. */
  @MayBeAbsent()
  @IsBoolean()
  dry_run?: boolean;
}

export class Backfill {
  @IsLabel()
  routine_id!: string;

  /** Only events that arrived at this time or after it. */
  @IsInstant()
  since!: string;

  @IsOptional()
  @IsInstant()
  before?: string;

  /** The `next_cursor` of an answer that stopped short. */
  @IsOptional()
  @MaxLength(1024)
  @IsString()
  cursor?: string;

  /** Count, and change nothing. */
  @MayBeAbsent()
  @IsBoolean()
  dry_run?: boolean;
}

/** Takes the receipts' filters, which an event fits if any of its receipts does. */
export class BodySearch extends ReceiptQuery {
  /** Found as it is, and as JSON or a form would write it. Case matters. */
  @Length(1, 1024)
  @IsString()
  text!: string;
}
