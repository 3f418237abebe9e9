import { expect, it } from '@jest/globals';
import type { RoutineDefinition } from '#libs/api/documents';
import { targetOf } from '#libs/targets';
import { changesOf, documentOf, draftOf } from './draft.js';
import { EMPTY_ROW } from './filter-draft.js';

const routine: RoutineDefinition = {
  name: 'Billing',
  trigger: { type: 'subscription', connection_id: 'conn_1', subscription_id: 'wsub_1', event_types: ['a, b', ' c '] },
  event_type: null,
  filters: ['true', true, null, '', 9007199254740993n, -0.5].map((value, n) => ({ pointer: `/f${n} `, value })),
  active: false,
  hold: true,
  instruction: ' Reply.\n',
  owner: { type: 'agent', id: 'support' },
  target: targetOf({ type: 'http', url: 'https://example.com/', headers: { Authorization: 'a' }, retry_delays_s: [] }),
  concurrency: 1,
  order_by: '/id',
  delay_s: 5,
  debounce: { wait_s: 30, by: '/repository/id' },
};
const draft = draftOf(routine);
const typing = (texts: object) => ({ ...draft.target, texts: { ...draft.target.texts, ...texts } });

it("gives each filter's pointer, value and JSON type back as they were", () => {
  expect(documentOf(draft).filters).toEqual(routine.filters);
});

it('gives a delay and a debounce back, and clears the debounce with its wait', () => {
  expect(documentOf(draft)).toMatchObject({ delay_s: 5, debounce: routine.debounce });
  expect(changesOf(draft, { ...draft, debounceBy: ' ' })).toEqual({ debounce: { wait_s: 30 } });
  expect(changesOf(draft, { ...draft, debounce: '' })).toEqual({ debounce: null });
});

it('gives back every form of filter after its row was edited', () => {
  const filters = [
    ...['true', ' a ', '', '"q"', true, null, 9007199254740993n].map((value, n) => ({ pointer: `/f${n}`, value })),
    { header: 'X-Env', op: 'in', value: ['a, b', 1, '1'] },
    { any: [{ query: 'q', op: 'exists', value: false }, { not: { pointer: '/n', op: 'gt', value: 0.5 } }] },
    { pointer: '/items', some: [{ pointer: '', op: 'regex', value: '^\\d+$' }] },
  ];
  const edited = (row) => ({ ...row, saved: undefined, members: row.members.map(edited) });
  expect(documentOf({ ...draft, filters: draftOf({ filters }).filters.map(edited) }).filters).toEqual(filters);
});

it('reads types with commas as several, and drops the spaces around what is typed', () => {
  const filters = [{ ...EMPTY_ROW, place: '/action ', text: 'opened ' }];
  expect(documentOf({ ...draft, eventTypes: 'issues, push ', filters })).toMatchObject({
    trigger: { event_types: ['issues', 'push'] },
    filters: [{ pointer: '/action', value: 'opened' }],
  });
});

it('sends only what was changed', () => {
  expect(changesOf(draft, draft)).toEqual({});
  expect(changesOf(draft, { ...draft, name: ' Invoices ', concurrency: '' })).toEqual({
    name: 'Invoices',
    concurrency: null,
  });
});

it('renames a routine that was stored with an empty filter, and asks to mend that with any other filter', () => {
  const stored = draftOf({ ...routine, filters: [{ pointer: '', value: '' }] });
  expect(changesOf(stored, { ...stored, name: 'Invoices' })).toEqual({ name: 'Invoices' });
  expect(() => changesOf(stored, { ...stored, eventType: 'a*' })).toThrow('the filter is empty');
});

it('neither checks nor saves the filters that a schedule hides', () => {
  const changes = changesOf(draft, { ...draft, trigger: 'schedule', filters: [EMPTY_ROW] });
  expect(Object.keys(changes)).toEqual(['trigger']);
});

it('leaves sealed headers and an empty list of retries alone unless asked', () => {
  const target = (texts: object, choice = 'keep') => {
    const sealed = { headers: { shown: '', choice } };
    return changesOf(draft, { ...draft, target: { ...typing({ timeout_s: '9', ...texts }), sealed } }).target;
  };
  expect(target({})).not.toHaveProperty('headers');
  expect(target({})).toMatchObject({ timeout_s: 9, retry_delays_s: [] });
  expect(target({}, 'remove')).toMatchObject({ headers: null });
  expect(target({ headers: 'A: b:c\r\n\n' }, 'replace')).toMatchObject({ headers: { A: 'b:c' } });
});

it.each([
  [{ source: '' }, 'Choose the source'],
  [{ target: typing({ rate_per_s: '1,5' }) }, 'Attempts a second must be given in digits'],
  [{ filters: [{ ...EMPTY_ROW, place: '/a', kind: 'number', text: '"1"' }] }, 'Filter 1 needs a number'],
  [{ filters: [EMPTY_ROW] }, 'Filter 1 is empty'],
  [{ filters: [{ ...EMPTY_ROW, on: 'any', members: [{ ...EMPTY_ROW, place: '/a' }] }] }, 'Filter 1.1 needs a value'],
  [{ filters: ['x', 'y'].map((text) => ({ ...EMPTY_ROW, place: '/a', text })) }, 'no event can match'],
  [{ trigger: 'schedule', cron: 'daily' }, 'cron must be five fields'],
])('says what is wrong with %j', (fields, words) => {
  expect(() => documentOf({ ...draft, ...fields } as typeof draft)).toThrow(words);
});
