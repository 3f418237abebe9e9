import { Type } from 'class-transformer';
import { IsIn, IsInt, IsOptional, IsString, Matches, Max, MaxLength, Min } from 'class-validator';
import { EVIDENCE_ID, type Result, RESULTS, RUN_STATUSES, type RunStatus } from '#libs/model';
import { all, IsInstant, IsLabel } from './fields.js';

export const DEFAULT_PAGE_SIZE = 50;

function OptionalText(): PropertyDecorator {
  return all(IsOptional(), IsString(), MaxLength(1024));
}

function PageSize(): PropertyDecorator {
  return all(
    Type(() => Number),
    IsInt(),
    Min(1),
    Max(500),
    IsOptional(),
  );
}

/** A stretch of time, and where in it to go on. */
export class Period {
  /** The `next_cursor` of the page before. */
  @OptionalText()
  cursor?: string;

  /** Only what happened before this time. */
  @IsOptional()
  @IsInstant()
  before?: string;

  /** Only what happened at this time or after it. */
  @IsOptional()
  @IsInstant()
  since?: string;
}

/** A page of a list that runs from newest to oldest. */
export class PageQuery extends Period {
  @PageSize()
  limit?: number;
}

export class ReceiptFilters extends Period {
  @IsOptional()
  @IsLabel()
  routine_id?: string;

  @IsOptional()
  @IsLabel()
  connection_id?: string;

  @IsOptional()
  @IsLabel()
  subscription_id?: string;

  /** One event. Unlike a `delivery_id`, no other event has it. */
  @IsOptional()
  @Matches(EVIDENCE_ID, { message: '$property must be the evidence_id of a receipt' })
  evidence_id?: string;

  @OptionalText()
  delivery_id?: string;

  @OptionalText()
  event_type?: string;

  @IsOptional()
  @IsIn(RESULTS)
  result?: Result;

  @IsOptional()
  @IsIn(RUN_STATUSES)
  run_status?: RunStatus;
}

export class ReceiptQuery extends ReceiptFilters {
  @PageSize()
  limit?: number;
}

/** One source's or one routine's, in place of the whole workspace's. */
export class SourceQuery {
  @IsOptional()
  @IsLabel()
  connection_id?: string;

  @IsOptional()
  @IsLabel()
  routine_id?: string;
}

export class RefusalQuery extends SourceQuery {
  /** Only the requests whose claimed id contains this. */
  @OptionalText()
  delivery_id?: string;
}

export class ChangesQuery {
  /** The `position` of the answer before. Without it, the answer has only the position to start from. */
  @IsOptional()
  @Max(Number.MAX_SAFE_INTEGER)
  @Min(0)
  @IsInt()
  @Type(() => Number)
  after?: number;
}
