import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv } from 'ajv';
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
