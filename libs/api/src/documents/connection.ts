import { IsBoolean, IsIn, IsInt, IsOptional, Matches, Max, Min } from 'class-validator';
import { MAX_BODY_BYTES } from '#libs/model';
import { PROFILES } from '#libs/vendors';
import { KEY_POLICIES, type KeyPolicy, type SourceSettings } from '../source-settings.js';
import { IsLabel, IsName } from './fields.js';

const BROKERS = ['nango', 'composio'] as const;
export type ConnectionBroker = (typeof BROKERS)[number];

/** What can be changed in place. A field that is left out stays as it is, and null gives it its default. */
export class ConnectionChange implements Partial<Record<keyof SourceSettings, unknown>> {
  @IsOptional()
  @IsName()
  name?: string | null;

  /** False keeps only the bodies that start a run. */
  @IsOptional()
  @IsBoolean()
  keep_bodies?: boolean | null;

  /** With `renew` the current key works until it is rotated. With `expire`, the default, it ends at its `not_after`. */
  @IsOptional()
  @IsIn(KEY_POLICIES)
  key_policy?: KeyPolicy | null;

  /** The largest body. The default is the vendor's documented maximum, or else `HOOKWELL_MAX_BODY_BYTES`. */
  @IsOptional()
  @IsInt()
  @Min(1)
  @Max(MAX_BODY_BYTES)
  max_body_bytes?: number | null;
}

export class NewConnection extends ConnectionChange {
  /** The vendor. For a native connection, a profile's `provider`. */
  @IsLabel()
  connector!: string;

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
}

export interface Connection extends SourceSettings {
  connection_id: string;
  connector: string;
  name: string;
  custody: string;
  target: string;
  broker: ConnectionBroker | null;
  upstream_connection_id: string | null;
  created_at: string;
}

export const NATIVE = { custody: 'obol', target: 'open_api' } as const;

/** The rules that span fields. They are checked on a new connection, and on a stored one with its change. */
export function connectionProblem({ connector, broker, upstream_connection_id }: NewConnection): string | undefined {
  if (broker) return upstream_connection_id ? undefined : 'a connection with a broker needs upstream_connection_id';
  if (upstream_connection_id) return 'upstream_connection_id needs a broker';
  if (PROFILES.some((profile) => profile.provider === connector)) return undefined;
  return 'connector must be the provider of a profile; GET /api/v1/profiles lists them';
}
