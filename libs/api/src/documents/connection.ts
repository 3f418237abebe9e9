import { IsBoolean, IsIn, IsOptional, Matches } from 'class-validator';
import { PROFILES } from '#libs/vendors';
import { IsLabel, IsName } from './fields.js';

const BROKERS = ['nango', 'composio'] as const;
export type ConnectionBroker = (typeof BROKERS)[number];

export class NewConnection {
  /** The vendor. For a native connection, a profile's `provider`. */
  @IsLabel()
  connector!: string;

  @IsOptional()
  @IsName()
  name?: string | null;

  @IsOptional()
  @IsLabel()
  custody?: string | null;

  @IsOptional()
  @IsLabel()
  target?: string | null;

  /** Makes the connection federated: this broker, not the vendor, signs its events. */
  @IsOptional()
  @IsIn(BROKERS)
  broker?: ConnectionBroker | null;

  /** The broker's id for the connection. */
  @IsOptional()
  @Matches(/^[A-Za-z0-9_.:@+|-]{1,255}$/, { message: '$property must be 1 to 255 letters, digits or any of _.:@+|-' })
  upstream_connection_id?: string | null;

  /** False keeps only the bodies that start a run. */
  @IsOptional()
  @IsBoolean()
  keep_bodies?: boolean | null;
}

export interface Connection {
  connection_id: string;
  connector: string;
  name: string;
  custody: string;
  target: string;
  broker: ConnectionBroker | null;
  upstream_connection_id: string | null;
  keep_bodies: boolean;
  created_at: string;
}

export const NATIVE = { custody: 'obol', target: 'open_api' } as const;

export function connectionProblem({ connector, broker, upstream_connection_id }: NewConnection): string | undefined {
  if (broker) return upstream_connection_id ? undefined : 'a connection with a broker needs upstream_connection_id';
  if (upstream_connection_id) return 'upstream_connection_id needs a broker';
  if (PROFILES.some((profile) => profile.provider === connector)) return undefined;
  return 'connector must be the provider of a profile; GET /api/v1/profiles lists them';
}
