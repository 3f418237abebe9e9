import {
  ArrayMaxSize,
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsOptional,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
} from 'class-validator';
import { MAX_BODY_BYTES, sourcePathProblem } from '#libs/model';
import { isCustom, PROFILES } from '#libs/vendors';
import type { CatchUp } from '../catch-up.js';
import { KEY_POLICIES, type KeyPolicy, type SourceResponse, type SourceSettings } from '../source-settings.js';
import { CatchUpChange, catchUpProblem } from './catch-up.js';
import { keepHeadersProblem, responseProblem } from './connection-rules.js';
import { IsLabel, IsName, MayBeAbsent, Nested } from './fields.js';

const BROKERS = ['nango', 'composio'] as const;
export type ConnectionBroker = (typeof BROKERS)[number];

export class FixedResponse implements SourceResponse {
  /** The default is 200. */
  @MayBeAbsent()
  @Max(299)
  @Min(200)
  @IsInt()
  status?: number;

  /** The default is plain text. */
  @MayBeAbsent()
  @Matches(/^[\w.+-]{1,64}\/[\w.+-]{1,64}(?: ?;[ -~]{1,128})?$/, {
    message: '$property must be a media type such as text/xml',
  })
  content_type?: string;

  @MayBeAbsent()
  @MaxLength(16_384)
  @IsString()
  body?: string;
}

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
  @Max(MAX_BODY_BYTES)
  @Min(1)
  @IsInt()
  max_body_bytes?: number | null;

  /** More request headers to store, filter on and pass on. One that carries a credential is refused. */
  @IsOptional()
  @Matches(/^[\w-]{1,64}$/, { each: true, message: 'each of $property must be 1 to 64 letters, digits, "-" or "_"' })
  @ArrayMaxSize(32)
  @IsArray()
  keep_headers?: string[] | null;

  /** The source also receives at this path of the gateway, such as `/hooks/stripe`. It is unique in the installation. */
  @IsOptional()
  @IsString()
  path?: string | null;

  /** A fixed answer to each verified event, sent after its commit. The default is what the vendor expects. */
  @IsOptional()
  @Nested(FixedResponse)
  response?: FixedResponse | null;

  /** Its bodies are erased after this many days. The default, and the most, is `HOOKWELL_RETENTION_DAYS`. */
  @IsOptional()
  @Min(1)
  @IsInt()
  retention_days?: number | null;

  /** Pointers whose values only an admin sees. They start where filters' do, and a step `*` takes every item or member. */
  @IsOptional()
  @Matches(/^(?:\/(?:[^/~]|~[01])*)*$/, {
    each: true,
    message: 'each of $property must be a JSON Pointer, such as /customer/email',
  })
  @MaxLength(256, { each: true })
  @ArrayMaxSize(64)
  @IsArray()
  mask?: string[] | null;

  /** Asks GitHub or Stripe for the events that never arrived. It reads back without its credential. */
  @IsOptional()
  @Nested(CatchUpChange)
  catch_up?: CatchUpChange | null;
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
  catch_up: CatchUp | null;
  /** Only in a read, where nobody has set `max_body_bytes`. */
  max_body_bytes_is_default?: true;
  created_at: string;
  /** Changes whenever it does. Give it as `?version=` with a change, to undo nobody else's. */
  version: string;
}

export const NATIVE = { custody: 'obol', target: 'open_api' } as const;

function senderProblem({ connector, broker, upstream_connection_id }: NewConnection): string | undefined {
  if (broker) return upstream_connection_id ? undefined : 'a connection with a broker needs upstream_connection_id';
  if (upstream_connection_id) return 'upstream_connection_id needs a broker';
  if (isCustom(connector) || PROFILES.some((profile) => profile.provider === connector)) return undefined;
  return 'connector must be the provider of a profile; GET /api/v1/profiles lists them';
}

/** The rules that span fields. They are checked on a new connection, and on a stored one with its change. */
export function connectionProblem(connection: NewConnection): string | undefined {
  const { connector, broker, keep_headers, path, response } = connection;
  return (
    senderProblem(connection) ??
    keepHeadersProblem(
      keep_headers ?? [],
      PROFILES.filter(({ provider }) => provider === (broker ?? connector)),
    ) ??
    (typeof path === 'string' ? sourcePathProblem(path) : undefined) ??
    (connection.catch_up ? catchUpProblem(connection, connection.catch_up) : undefined) ??
    responseProblem(response ?? {})
  );
}
