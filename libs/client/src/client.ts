import {
  type Answer,
  IDEMPOTENCY_KEY,
  type OperationName,
  type Operations,
  type Route,
  ROUTES,
} from '../../api/src/index.js';
import { parseJsonText, stringifyJson } from '../../model/src/index.js';

const TIMEOUT_MS = 60_000;

export interface ClientOptions {
  /** The control plane's address. The data plane's is asked of it. */
  url: string;
  token: string;
  workspaceId: string;
}

type Part<Operation, Key extends string> = Operation extends Record<Key, infer Value> ? Value : never;

/** An operation's path parameters, but for the workspace, beside its `query` and `body`. */
export type Input<Name extends OperationName> = (Operations[Name] extends { params: infer Params }
  ? Omit<Params, 'workspace_id'>
  : unknown) &
  Pick<Operations[Name], keyof Operations[Name] & 'body'> & {
    query?: Part<Operations[Name], 'query'>;
    signal?: AbortSignal;
    /** For an operation that makes something: a repeat with the same key has no effect, and gets the same answer. */
    idempotencyKey?: string;
  };

interface AnyInput {
  [parameter: string]: unknown;
  query?: Record<string, string | number | boolean | undefined>;
  signal?: AbortSignal;
  idempotencyKey?: string;
}

/** The server answered, and said no. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly status: number,
    detail: string,
    /** The whole answer, for an operation whose refusal says more. */
    readonly answer?: object,
  ) {
    super(detail);
  }
}

/** The one typed client of the REST API, for Node and the browser. */
export class ApiClient {
  private runsUrl?: string;

  constructor(readonly options: ClientOptions) {}

  async call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Answer<Name>> {
    const response = await this.fetch(name, input);
    const parsed = parseJsonText(await response.text());
    if (!parsed.ok) throw new ApiError(response.status, `the server's answer ${parsed.detail}`);
    return parsed.value as unknown as Answer<Name>;
  }

  /** For an answer that is not JSON. */
  async fetch<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Response> {
    const route = ROUTES[name];
    const { body, signal, idempotencyKey } = input as AnyInput;
    const response = await fetch(await this.urlOf(route, input as AnyInput), {
      method: route.method,
      headers: {
        authorization: `Bearer ${this.options.token}`,
        ...(idempotencyKey ? { [IDEMPOTENCY_KEY.header]: idempotencyKey } : {}),
        ...(body ? { 'content-type': 'application/json' } : {}),
      },
      body: body ? stringifyJson(body) : undefined,
      signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return response;
    const answer = (await response.json().catch(() => ({}))) as { detail?: string };
    throw new ApiError(response.status, answer.detail ?? `the server answered ${response.status}`, answer);
  }

  private async urlOf(route: Route, input: AnyInput): Promise<URL> {
    const base =
      route.listener === 'runs' ? (this.runsUrl ??= (await this.call('readInfo', {})).runs_url) : this.options.url;
    const params: AnyInput = { ...input, workspace_id: this.options.workspaceId };
    const path = route.path.replace(/:(\w+)/g, (_match, name: string) => encodeURIComponent(params[name] as string));
    const url = new URL(base.replace(/\/+$/, '') + path);
    for (const [name, value] of Object.entries(input.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url;
  }
}
