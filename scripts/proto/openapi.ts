import { STATUS_CODES } from 'node:http';
import { IDEMPOTENCY_KEY, type Route, ROUTES } from '#libs/api';
import { listenerUrl, SETTINGS } from '#libs/runtime';
import { definitionsUsedBy, type Schema, type Schemas } from './schemas.js';

const REFUSAL = {
  description: 'The request was refused, and changed nothing.',
  content: json({ type: 'object', required: ['detail'], properties: { detail: { type: 'string' } } }),
};

const IN_HEADER = {
  name: IDEMPOTENCY_KEY.header,
  in: 'header',
  description: 'For 24 hours, the same request with the same key and token has no effect, and gets the first answer.',
  schema: { type: 'string', pattern: IDEMPOTENCY_KEY.pattern.source },
};

function json(schema: Schema): object {
  return { 'application/json': { schema } };
}

function servers(listener: Route['listener'] = 'api'): object[] {
  const address = listenerUrl(SETTINGS.host.default, SETTINGS[`${listener}Port`].default);
  return [{ url: `{${listener}_url}`, variables: { [`${listener}_url`]: { default: address } } }];
}

function describeAccess({ access }: Route): string {
  if (access === 'public') return 'Needs no token.';
  if (access === 'token') return 'Needs any valid token.';
  return `Needs the permission ${[access]
    .flat()
    .map((name) => `\`${name}\``)
    .join(' or ')}.`;
}

function operationOf(
  name: string,
  route: Route,
  parts: Record<string, Schema | undefined>,
  needsBody: boolean,
): object {
  const { query, body, answer } = parts;
  const status = route.status ?? 200;
  const inPath = [...route.path.matchAll(/:(\w+)/g)].map(([, parameter]) => ({
    name: parameter,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(query?.properties ?? {}).map(([parameter, { description, ...schema }]) => ({
    name: parameter,
    in: 'query',
    required: query?.required?.includes(parameter),
    description,
    schema,
  }));
  return {
    operationId: name,
    summary: route.summary,
    description: describeAccess(route),
    security: route.access === 'public' ? [] : undefined,
    servers: route.listener && servers(route.listener),
    parameters: [...inPath, ...inQuery, ...(route.idempotent ? [IN_HEADER] : [])],
    requestBody: body && { required: needsBody, content: json(body) },
    responses: {
      [status]: {
        description: STATUS_CODES[status],
        content: answer && { [route.mediaType ?? 'application/json']: { schema: answer } },
      },
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

/** Every route in libs/api's table, with the types that `Operations` gives it. */
export function openApi(schemas: Schemas, version: string): object {
  const { properties: operations = {}, definitions = {} } = schemas.of('Operations');
  const resolve = (schema?: Schema): Schema | undefined => definitions[schema?.$ref?.split('/').at(-1) ?? ''] ?? schema;

  const paths: Record<string, Record<string, object>> = {};
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    const { properties: parts = {}, required = [] } = resolve(operations[name]) ?? {};
    const path = (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {});
    path[route.method.toLowerCase()] = operationOf(
      name,
      route,
      { ...parts, query: resolve(parts.query) },
      required.includes('body'),
    );
  }

  const document = {
    openapi: '3.1.0',
    info: { title: 'Hookwell', version, license: { name: 'MIT', identifier: 'MIT' } },
    servers: servers(),
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Refusal: REFUSAL },
      schemas: definitionsUsedBy(paths, definitions),
    },
  };
  return JSON.parse(JSON.stringify(document).replaceAll('"#/definitions/', '"#/components/schemas/')) as object;
}
