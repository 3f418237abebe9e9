import { IsIn, IsOptional, Matches } from 'class-validator';
import { SourceQuery } from './queries.js';

export const PERIODS = ['1h', '24h', '7d', '30d'] as const;
export type CountedPeriod = (typeof PERIODS)[number];

export class CountsQuery extends SourceQuery {
  /** How far back to count. The default is `24h`. */
  @IsOptional()
  @IsIn(PERIODS)
  period?: CountedPeriod;
}

export class SignIn {
  @Matches(/^[\w-]{43}$/, { message: '$property must be the whole code of a sign-in link' })
  code!: string;
}
