import { expect, it } from '@jest/globals';
import type { RoutineDefinition } from '#libs/api/documents';
import { changesOf, documentOf, draftOf } from './draft.js';

const routine: RoutineDefinition = {
  name: 'Billing',
  trigger: { type: 'subscription', connection_id: 'conn_1', subscription_id: 'wsub_1', event_types: ['a, b', ' c '] },
  event_type: null,
  filters: ['true', true, null, '', 9007199254740993n, -0.5].map((value, n) => ({ pointer: `/f${n} `, value })),
  active: false,
  hold: true,
  instruction: ' Reply.\n',
  owner: { type: 'agent', id: 'support' },
  target: {
    type: 'http',
    url: 'https://example.com/',
    header_names: ['Authorization'],
    timeout_s: 5,
    rate_per_s: null,
    retry_delays_s: [],
    sign_as: null,
  },
  concurrency: 1,
  order_by: '/id',
};
const draft = draftOf(routine);

it("gives each filter's pointer, value and JSON type back as they were", () => {
  expect(documentOf(draft).filters).toEqual(routine.filters);
});

it('sends only what was changed', () => {
  expect(changesOf(draft, draft)).toEqual({});
  expect(changesOf(draft, { ...draft, name: ' Invoices ', concurrency: '' })).toEqual({
    name: 'Invoices',
    concurrency: null,
  });
});

it('leaves sealed headers and an empty list of retries alone unless asked', () => {
  const target = (fields: object) => changesOf(draft, { ...draft, timeout: '9', ...fields }).target;
  expect(target({})).not.toHaveProperty('headers');
  expect(target({})).toMatchObject({ timeout_s: 9, retry_delays_s: [] });
  expect(target({ headers: 'remove' })).toMatchObject({ headers: null });
  expect(target({ headers: 'replace', headerLines: 'A: b:c\r\n\n' })).toMatchObject({ headers: { A: 'b:c' } });
});

it.each([
  [{ source: '' }, 'Choose the source'],
  [{ rate: '1,5' }, 'The rate must be given in digits'],
  [{ filters: [{ pointer: '/a', kind: 'number', text: '"1"' }] }, 'Filter 1 needs a number'],
  [{ filters: ['x', 'y'].map((text) => ({ pointer: '/a', kind: 'text', text })) }, 'no event can match'],
  [{ trigger: 'schedule', cron: 'daily' }, 'cron must be five fields'],
])('says what is wrong with %j', (fields, words) => {
  expect(() => documentOf({ ...draft, ...fields } as typeof draft)).toThrow(words);
});
