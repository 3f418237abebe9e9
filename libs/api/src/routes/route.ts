import type { Permission } from '#libs/model';

export const WORKSPACE = '/api/v1/workspaces/:workspace_id';

export const IDEMPOTENCY_KEY = { header: 'Idempotency-Key', pattern: /^[ -~]{1,255}$/ };

/** One operation of the REST API. Controllers, the client and the OpenAPI document all read this. */
export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With `:name` for each parameter. */
  path: string;
  /** The token needs this permission, or one of these. `token` is any valid token, and `public` needs none. */
  access: Permission | readonly Permission[] | 'token' | 'public';
  summary: string;
  /** The answer's, where it is not JSON. */
  mediaType?: string;
  /** On success. The default is 200. */
  status?: number;
  /** The default is `api`. */
  listener?: 'api' | 'runs';
  /** Workers call it all the time, so it is logged only at the debug level. */
  quiet?: true;
  /** A repeat would make something twice, so it takes an `Idempotency-Key`. */
  idempotent?: true;
  /** Where its body may be larger than the usual 1 MiB. */
  maxBodyBytes?: number;
}

/** An operation's types: `params`, `query` and `body` where it has them, and `answer`. */
export type RoutesOf<Operations> = Record<keyof Operations, Route>;

export interface InWorkspace {
  workspace_id: string;
}

export interface Page {
  /** Opaque. Null on the last page. */
  next_cursor: string | null;
  /** The last row's `occurred_at`. Null on the last page. */
  next_before: string | null;
}
