import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv } from 'ajv';
import { parse, stringify } from 'yaml';
import { ROUTES } from '#libs/api';
import { parseDocument, WebhookSubscription } from '#libs/api/documents';
import { PROFILES } from '#libs/vendors';

const contract = (name: string) => JSON.parse(readFileSync(join(import.meta.dirname, '../proto', name), 'utf8'));
const ajv = (options = {}) => new Ajv({ strict: false, validateFormats: false, ...options });

describe('the OpenAPI document', () => {
  it('is valid', async () => {
    const validator = new Validator();
    expect(await validator.validate(contract('openapi.json'))).toEqual({ valid: true });
    expect(() => validator.resolveRefs()).not.toThrow();
  });

  it.each(Object.entries(ROUTES))('describes %s', (operationId, { path, method }) => {
    const operation = contract('openapi.json').paths[path.replace(/:(\w+)/g, '{$1}')][method.toLowerCase()];
    expect(operation).toMatchObject({ operationId });
  });

  it("has a query's parameters with their limits", () => {
    const { parameters } = contract('openapi.json').paths['/api/v1/workspaces/{workspace_id}/receipts'].get;
    expect(parameters).toContainEqual({
      name: 'limit',
      in: 'query',
      schema: { type: 'integer', minimum: 1, maximum: 500 },
    });
  });
});

it('has a valid AsyncAPI document', () => {
  const { schemas } = createRequire(import.meta.url)('@asyncapi/specs');
  const validate = ajv({ meta: false, validateSchema: false }).compile(schemas['3.0.0']);
  expect(validate(contract('asyncapi.json')) || validate.errors).toBe(true);
  expect(validate({ ...contract('asyncapi.json'), channels: [] })).toBe(false);
});

describe("the subscription's schema", () => {
  const fits = ajv().compile(contract('webhook_subscription.schema.json'));
  const credential = { scheme: { type: 'bearer' }, ciphertext_b64: 'AAAA', dek_wrapped_b64: 'AAAA', last4: '' };
  const key = { version: 'k1', credential, not_before: '2026-09-01T00:00:00Z', not_after: '2026-09-30T00:00:00Z' };
  const good = { subscription_id: 'wsub_a', spec: PROFILES[0]!.spec, current_key: key, previous_key: null };

  it("accepts every profile's spec", () => {
    expect(PROFILES.filter(({ spec }) => !fits({ ...good, spec }))).toEqual([]);
  });

  it.each([
    { subscription_id: 'sub_a' },
    { unknown: 1 },
    { current_key: undefined },
    { current_key: { ...key, credential: { ...credential, last4: '12345' } } },
    { previous_key: { ...key, not_after: 'tomorrow' } },
    { spec: { ...good.spec, timestamp_tolerance_s: 901 } },
    { spec: { ...good.spec, event_types: ['a b'] } },
  ])('refuses %j, as the API does', (change) => {
    const document = JSON.parse(JSON.stringify({ ...good, ...change }));
    expect([fits(document), parseDocument(WebhookSubscription, document).ok]).toEqual([false, false]);
  });
});

describe("the schema of apply's file", () => {
  const validate = ajv().compile(contract('workspace.schema.json'));
  const fits = (text: string) => validate(parse(text, { merge: true })) || validate.errors;
  const routine = (fields: string) => `routines: [{ name: a, trigger: webhook, ${fields} }]`;

  const asItem = (list: string, fields: string) => stringify({ [list]: [parse(fields)] });

  it("accepts the manual's examples", () => {
    const docs = join(import.meta.dirname, '../docs');
    const examples = readdirSync(docs, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.md'))
      .flatMap((name) => [...readFileSync(join(docs, name), 'utf8').matchAll(/```yaml\n(.*?)```/gs)])
      .map(([, text]) => text)
      .map((text) => (text.startsWith('filters:') ? asItem('routines', 'name: a\ntrigger: webhook\n' + text) : text))
      .map((text) => (text.startsWith('verify:') ? asItem('senders', 'name: a\n' + text) : text))
      .filter((text) => /^(senders|sources|routines):/m.test(text));
    expect(examples.length).toBeGreaterThan(2);
    for (const text of examples) expect([text, fits(text)]).toEqual([text, true]);
  });

  it.each([
    'x-any: 1\nsources: [{ vendor: { env: A }, mask: [{ env: B }], catch_up: { credential: { env: C } } }]',
    'senders: [{ name: acme, verify: { type: hmac, header: { env: A } } }]',
    routine('transform: { file: a.js }, target: pull, filters: [{ not: { pointer: /a, value: { env: A } } }]'),
  ])('accepts %j', (text) => expect(fits(text)).toBe(true));

  it.each([
    'routine: []',
    'sources: [{ vendor: github, secret: hunter2 }]',
    'sources: [{ name: a }]',
    routine('instrution: a'),
    routine('concurrency: { env: A }'),
    routine('concurrency: 0'),
    routine('target: { type: http, url: "https://a.example", headers: { Authorization: hunter2 } }'),
    routine('target: { type: http, secret_url: "https://a.example" }'),
  ])('refuses %j, as apply does', (text) => expect(fits(text)).not.toBe(true));
});
