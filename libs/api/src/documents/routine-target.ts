import {
  ArrayMaxSize,
  Equals,
  IsArray,
  IsNumber,
  IsObject,
  IsOptional,
  IsString,
  Length,
  Max,
  Min,
} from 'class-validator';
import { all, IsLabel } from './fields.js';

export const DEFAULT_TIMEOUT_S = 30;

/** About three days in all. */
export const DEFAULT_RETRY_DELAYS_S = [
  5, 15, 60, 300, 900, 1800, 3600, 7200, 14_400, 28_800, 28_800, 43_200, 43_200, 43_200, 43_200,
];

function IsBetween(min: number, max: number, each: boolean = false): PropertyDecorator {
  const message = `$property must be ${each ? 'numbers' : 'a number'} from ${min} to ${max}`;
  return all(IsNumber({}, { each, message }), Min(min, { each, message }), Max(max, { each, message }));
}

/** Runs are published to the RUNS stream. */
export class StreamTarget {
  @Equals('stream')
  type!: 'stream';
}

/** Runs wait until a worker claims them. */
export class PullTarget {
  @Equals('pull')
  type!: 'pull';
}

/** Runs are posted to a URL. */
export class GivenHttpTarget {
  @Equals('http')
  type!: 'http';

  @Length(1, 2048)
  @IsString()
  url!: string;

  /** Sent with each attempt. They are sealed and never shown. Left out of a change, they stay; `null` removes them. */
  @IsOptional()
  @IsObject()
  headers?: Record<string, string> | null;

  /** Ignored, so that a target can be sent back as it was read. */
  @IsOptional()
  @IsArray()
  header_names?: string[];

  /** How long one attempt may take. */
  @IsOptional()
  @IsBetween(0.1, 300)
  timeout_s?: number | null;

  /** How many attempts may start in a second. */
  @IsOptional()
  @IsBetween(0.001, 100_000)
  rate_per_s?: number | null;

  /** The wait before each retry. With an empty list, a run has one attempt. */
  @IsOptional()
  @IsBetween(0, 604_800, true)
  @ArrayMaxSize(100)
  @IsArray()
  retry_delays_s?: number[] | null;

  /** An HMAC profile's name. Attempts are then signed in that vendor's scheme instead of Standard Webhooks. */
  @IsOptional()
  @IsLabel()
  sign_as?: string | null;
}

export const TARGETS = { stream: StreamTarget, pull: PullTarget, http: GivenHttpTarget };

export type GivenTarget = StreamTarget | PullTarget | GivenHttpTarget;

export interface HttpTarget {
  type: 'http';
  url: string;
  /** The names of the sealed headers. */
  header_names: string[];
  timeout_s: number;
  rate_per_s: number | null;
  retry_delays_s: number[];
  sign_as: string | null;
}

export type Target = StreamTarget | PullTarget | HttpTarget;
