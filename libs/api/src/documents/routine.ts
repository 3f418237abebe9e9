import {
  IsBoolean,
  IsIn,
  IsInt,
  IsNumber,
  IsOptional,
  IsString,
  Length,
  Matches,
  Max,
  MaxLength,
  Min,
  ValidateBy,
} from 'class-validator';
import {
  compilePointer,
  type Filter,
  filtersProblem,
  MAX_EVENT_TYPE_LENGTH,
  MAX_POINTER_LENGTH,
  POINTER_RULE,
} from '#libs/model';
import type { GivenTarget, Target } from '#libs/targets';
import { all, Ignoring, IsLabel, IsName, MayBeAbsent, Nested, OneOf } from './fields.js';
import { TARGETS } from './routine-target.js';
import { type GivenTrigger, type Trigger, TRIGGERS } from './routine-trigger.js';
import { IsTransform } from './transform.js';
import { VersionSeen } from './version.js';

export const MAX_INSTRUCTION_LENGTH = 100_000;

/** Fits one message of the broker even if every character is escaped. */
const MAX_TEST_BODY_LENGTH = 128 * 1024;

function IsPointer(): PropertyDecorator {
  const validate = (text: unknown): boolean => typeof text === 'string' && compilePointer(text) !== undefined;
  return all(
    ValidateBy({ name: 'isPointer', validator: { validate } }, { message: `$property ${POINTER_RULE}` }),
    MaxLength(MAX_POINTER_LENGTH),
  );
}

function AreFilters(): PropertyDecorator {
  const validate = (given: unknown): boolean => filtersProblem(given) === undefined;
  return ValidateBy(
    { name: 'areFilters', validator: { validate } },
    { message: ({ value }) => filtersProblem(value)! },
  );
}

/** A week, as for a retry's delay. */
const MAX_WAIT_S = 604_800;

function IsWait(min: number): PropertyDecorator {
  const message = `$property must be a number of seconds from ${min} to ${MAX_WAIT_S}`;
  return all(IsNumber({}, { message }), Min(min, { message }), Max(MAX_WAIT_S, { message }));
}

/** A run waits, and is cancelled if a later one arrives meanwhile. A steady stream still yields a run every ten waits. */
export class Debounce {
  @IsWait(0.1)
  wait_s!: number;

  /** Only a run with the same value at this pointer cancels it. */
  @IsOptional()
  @IsPointer()
  by?: string | null;
}

/** Whose routine it is. Workers can claim runs by owner. */
export class Owner {
  @IsIn(['agent', 'channel'])
  type!: 'agent' | 'channel';

  @IsName()
  id!: string;
}

@Ignoring('routine_id', 'url', 'has_secret', 'accepted', 'source_deleted', 'proposal', 'created_at', 'version')
class RoutineOptions {
  /** Only events of this type start the routine. `*` stands for any characters. */
  @IsOptional()
  @Length(1, MAX_EVENT_TYPE_LENGTH)
  @IsString()
  event_type?: string | null;

  /** All of them must match. They may hold 128 conditions in all, in groups that are nested 6 deep at most. */
  @IsOptional()
  @AreFilters()
  filters?: Filter[] | null;

  /** False pauses the routine: its events are ignored, and its queued and retrying runs wait. */
  @MayBeAbsent()
  @IsBoolean()
  active?: boolean;

  /** True queues the routine's runs and sends none. */
  @MayBeAbsent()
  @IsBoolean()
  hold?: boolean;

  /** What a run's prompt starts with. */
  @IsOptional()
  @MaxLength(MAX_INSTRUCTION_LENGTH)
  @IsString()
  instruction?: string | null;

  @IsOptional()
  @Nested(Owner)
  owner?: Owner | null;

  /** The default is `pull` with an instruction, and otherwise `stream`. */
  @MayBeAbsent()
  @OneOf(TARGETS)
  target?: GivenTarget;

  /** JavaScript that reshapes each attempt: `export default (event) => ({ body })`. Not for the target `stream`. */
  @IsOptional()
  @IsTransform()
  transform?: string | null;

  /** How many runs may be in flight. 1 means in order. */
  @IsOptional()
  @Max(10_000)
  @Min(1)
  @IsInt()
  concurrency?: number | null;

  /** Runs with the same value at this pointer go in order. */
  @IsOptional()
  @IsPointer()
  order_by?: string | null;

  /** Each run waits this long first. */
  @IsOptional()
  @IsWait(0)
  delay_s?: number | null;

  @IsOptional()
  @Nested(Debounce)
  debounce?: Debounce | null;
}

export class NewRoutine extends RoutineOptions {
  @IsName()
  name!: string;

  @OneOf(TRIGGERS)
  trigger!: GivenTrigger;
}

/** A field that is left out stays as it is, and `null` clears one. */
export class RoutineChange extends RoutineOptions {
  @MayBeAbsent()
  @IsName()
  name?: string;

  @MayBeAbsent()
  @OneOf(TRIGGERS)
  trigger?: GivenTrigger;
}

export class ProposalFlag {
  /** `true` only proposes, whatever the token may do. */
  @IsOptional()
  @Matches(/^(?:true|false)$/, { message: '$property must be true or false' })
  propose?: 'true' | 'false';
}

export class RoutineChangeQuery extends ProposalFlag {
  /** The `version` that was read. If the routine has another by now, the answer is 409. */
  @IsOptional()
  @IsLabel()
  version?: string;
}

export class ProposalSeen extends VersionSeen {
  /** The proposal that was reviewed. If another has replaced it, the answer is 409. */
  @IsOptional()
  @IsLabel()
  proposal_id?: string;
}

export class TestEventRequest {
  /** The event as JSON text, as its sender would post it. Without it, one is made from the type and the filters. */
  @IsOptional()
  @Length(1, MAX_TEST_BODY_LENGTH)
  @IsString()
  body?: string | null;
}

export class TargetSecretRenewal {
  /** A secret of your own. Without it, Hookwell makes one. */
  @IsOptional()
  @Length(1, 1024)
  @IsString()
  secret?: string | null;
}

/** A routine's settings with every default filled in. */
export interface RoutineDefinition {
  name: string;
  trigger: Trigger;
  event_type: string | null;
  filters: Filter[];
  active: boolean;
  hold: boolean;
  instruction: string | null;
  owner: Owner | null;
  target: Target;
  transform: string | null;
  /** Null where the routine sets no cap of its own. */
  concurrency: number | null;
  order_by: string | null;
  delay_s: number | null;
  debounce: Debounce | null;
}
