import { expect, it } from '@jest/globals';
import { storeFilters } from '#libs/model';
import { changesBetween } from './changes.js';

it('lists each changed field by its path, whatever the entity', () => {
  const before = { name: 'a', same: [1], target: { rate: 1, type: 'http' }, gone: 'x', unset: null };
  const after = { name: 'b', same: [1], target: { rate: 2, type: 'http' }, novel: { wait_s: 5 } };
  expect(changesBetween(before, after)).toEqual([
    { field: 'name', from: 'a', to: 'b' },
    { field: 'target.rate', from: 1, to: 2 },
    { field: 'gone', from: 'x', to: null },
    { field: 'novel.wait_s', from: null, to: 5 },
  ]);
});

it('says that a secret changed, and nothing of it', () => {
  const state = (mark: string) => ({
    token_hash: mark,
    route_id: mark,
    secret_refs: [mark],
    setting_refs: { headers: mark },
    keys: [{ secret_ref: mark }],
    url: `https://user:${mark}@example.com/in?key=${mark}`,
  });
  const changes = changesBetween(state('hush1'), state('hush2'));
  expect(changes.map(({ field }) => field)).toEqual(['token', 'route_id', 'setting.headers', 'keys', 'url']);
  expect(JSON.stringify(changes)).not.toContain('hush');
});

it('hides a url that has become a secret_url', () => {
  const before = { url: 'https://example.com/hush', secret_url: null };
  expect(changesBetween(before, { url: null, secret_url: 'https://example.com' })).toEqual([
    { field: 'url', from: '(secret)', to: null },
    { field: 'secret_url', from: null, to: 'https://example.com' },
  ]);
});

it("shows filters as the API does, with a big integer's digits", () => {
  const filters = storeFilters([{ pointer: '/id', value: 9007199254740993n }]);
  expect(changesBetween({ filters: [] }, { filters })).toEqual([
    { field: 'filters', from: [], to: [{ pointer: '/id', value: '9007199254740993' }] },
  ]);
});

it('cuts a long text around the place where it changed', () => {
  const text = (word: string) => ({ text: `${'a'.repeat(5000)}${word}${'z'.repeat(5000)}` });
  const [{ from, to }] = changesBetween(text('OLD'), text('NEW'));
  expect(from).toMatch(/^…a{100}OLDz{897}…$/);
  expect(to).toMatch(/^…a{100}NEWz{897}…$/);
});
