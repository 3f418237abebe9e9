import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { type DocumentClass, parseDocument } from '#libs/api/documents';
import { accept, type Decision, type JsonValue, parseJson, refuse } from '#libs/model';
import { readBody } from '#libs/runtime';
import { type ApiRequest, authorize, type Caller, UNAUTHENTICATED } from './access.js';
import { orRefuse } from './refusals.js';

export const MAX_DOCUMENT_BYTES = 2 ** 20;

/** A stream can be read only once, and a request with an idempotency key needs its body twice. */
const bodies = new WeakMap<ApiRequest, Buffer>();

function keepsRole({ headers, params }: ApiRequest, { configuration, actor }: Caller): boolean {
  const now = authorize(configuration, 'token', {
    authorization: headers.authorization,
    workspaceId: params.workspace_id,
  });
  return now.ok && now.value.actor.role === actor.role;
}

export async function readBytes(request: ApiRequest, maxBytes: number): Promise<Decision<Buffer>> {
  const body = bodies.get(request) ?? (await readBody(request.raw, maxBytes));
  if (body === 'no_room') return refuse('unavailable', 'too many bodies are arriving at once');
  if (body === 'aborted') return refuse('invalid', 'the body was cut short');
  if (body === 'too_large' || body.length > maxBytes)
    return refuse('too_large', `the body is larger than ${maxBytes} bytes`);
  bodies.set(request, body);
  // A body can be sent slowly, so the caller may have lost their token or their role since it was checked.
  return request.caller && !keepsRole(request, request.caller) ? UNAUTHENTICATED : accept(body);
}

/** Reads the body as JSON whatever its content type, since `curl -d` calls it a form. */
export async function readJson(
  request: ApiRequest,
  maxBytes: number,
  isOptional: boolean = false,
): Promise<Decision<JsonValue>> {
  const read = await readBytes(request, maxBytes);
  if (!read.ok) return read;
  const body = read.value;
  if (isOptional && body.length === 0) return accept({});
  const parsed = parseJson(body);
  return parsed.ok ? parsed : refuse('invalid', `the body ${parsed.detail}`);
}

export async function readDocument<Document extends object>(
  request: ApiRequest,
  type: DocumentClass<Document>,
  maxBytes: number,
  isOptional: boolean = false,
): Promise<Decision<Document>> {
  const json = await readJson(request, maxBytes, isOptional);
  return json.ok ? parseDocument(type, json.value) : json;
}

function fromRequest(read: (request: ApiRequest) => unknown): ParameterDecorator {
  return createParamDecorator((_data: unknown, context: ExecutionContext) =>
    read(context.switchToHttp().getRequest()),
  )();
}

/** The request's body, checked against its class. An optional one that is absent counts as `{}`. */
export function Document(type: DocumentClass<object>, { optional = false } = {}): ParameterDecorator {
  return fromRequest(async (request) => orRefuse(await readDocument(request, type, MAX_DOCUMENT_BYTES, optional)));
}

/** The request's query, checked against its class. An empty parameter counts as absent. */
export function Filters(type: DocumentClass<object>): ParameterDecorator {
  return fromRequest((request) => {
    const given = Object.entries(request.query as Record<string, unknown>).filter(([, value]) => value !== '');
    return orRefuse(parseDocument(type, Object.fromEntries(given)));
  });
}
