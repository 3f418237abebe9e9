import { afterAll, expect, it } from '@jest/globals';
import { Transformer } from './transformer.js';

const errors: unknown[] = [];
const transformer = new Transformer((error) => errors.push(error));

afterAll(async () => {
  await transformer.close();
  expect(errors).toEqual([]);
});

const evidence = {
  evidence_id: 'evd_1',
  delivery_id: 'd-1',
  event_type: 'order.paid',
  received_at: '2027-01-01T00:00:00.000Z',
  routine_id: null,
  signature_profile: null,
};

function start(code: string, { body = '{"n":1}', workspaceId = 'w', owner = 'r', query } = {} as any) {
  const headers = { 'content-type': 'application/vnd.acme+json', 'X-Event': 'paid' };
  return transformer.run({ workspaceId, owner, code }, { evidence, body: Buffer.from(body), headers, query } as any);
}

const run = (code: string, given?: object): Promise<any> => start(code, given).result;
const returning = (expression: string, given?: object) => run(`export default (event) => (${expression})`, given);
const bodyOf = async (code: string, given?: object) => JSON.parse((await run(code, given)).value.body);

const LOOP = 'export default () => { for (;;); }';

it('gives a transform the whole event', async () => {
  const body = '{ "n": "é\\u0000😀" }';
  expect(await bodyOf('export default (event) => ({ body: event })', { body, query: 'a=1&b=2&b=%20' })).toEqual({
    id: 'd-1',
    type: 'order.paid',
    data: { n: 'é\0😀' },
    text: body,
    headers: { 'content-type': 'application/vnd.acme+json', 'x-event': 'paid' },
    query: { a: '1', b: ['2', ' '] },
    received_at: evidence.received_at,
  });
});

it('keeps every digit of a big integer, on the way in and out', async () => {
  const body = '{"id":12345678901234567890,"text":"12345678901234567890"}';
  const { value } = await returning(
    '{ body: [event.data, typeof event.data.id, -event.data.id - 1n, JSON.stringify([2n ** 64n])], query: { id: event.data.id } }',
    { body },
  );
  expect(value.body).toBe(`[${body},"bigint",-12345678901234567891,"[18446744073709551616]"]`);
  expect(value.query).toBe('id=12345678901234567890');
});

it.each([
  ['{ a: 1 }', '{"a":1}', 'application/json'],
  ['null', 'null', 'application/json'],
  ['"a\\0\\nb"', 'a\0\nb', 'text/plain; charset=utf-8'],
  ['JSON.stringify([1])', '[1]', 'application/json'],
  ['event.text', '{"n":1}', 'application/vnd.acme+json'],
])('sends the body %s with a type that fits', async (expression, body, type) => {
  expect((await returning(`{ body: ${expression} }`)).value).toMatchObject({ body, headers: { 'content-type': type } });
});

it('takes headers, a path and a query, but no header that frames or signs the request', async () => {
  const headers = `{ 'Content-Type': 'text/csv', 'X-N': 1, 'x-event': null, Host: 'elsewhere', 'webhook-signature': 'v1,x' }`;
  const result = await returning(`{ body: '', headers: ${headers}, path: 'a/b', query: { q: ['a b', 2] } }`);
  expect(result.value).toEqual({
    body: '',
    headers: { 'content-type': 'text/csv', 'x-n': '1' },
    path: '/a/b',
    query: 'q=a+b&q=2',
  });
  expect((await returning('{ body: 1 }', { query: 'a=1' })).value.query).toBe('a=1');
});

it.each([
  ['undefined', 'must return an object'],
  ['event.data', 'has no body'],
  ['{ body: 1, path: "/a/../b" }', 'segment'],
  ['{ body: 1, path: "%2E%2e/b" }', 'segment'],
  ['{ body: 1, path: "/.\\t./b" }', 'control characters'],
  ['{ body: 1, headers: { a: "1\\r\\nb: 2" } }', 'one line'],
  ['{ body: 1, query: { a: {} } }', 'query: a'],
  ['{ body: "x".repeat(2e6) }', '2000000 bytes'],
  ['new Promise(() => {})', 'nothing can settle'],
  ['(function again() { again(); })()', 'stack overflow'],
  ['JSON.parse("[".repeat(1e6))', 'stack overflow'],
  ['(() => { throw "no"; })()', 'it threw no'],
])('fails a run that gives %s', async (expression, message) => {
  expect(await returning(expression)).toMatchObject({ status: 'failed', message: expect.stringContaining(message) });
});

it('cancels with null, awaits a promise, and names the line of a throw', async () => {
  expect(await returning('null')).toEqual({ status: 'cancelled' });
  expect(await bodyOf('export default async (event) => ({ body: await event.data })')).toEqual({ n: 1 });
  expect(await run('export default (event) => {\n  console.log("at", event.data);\n  event.data.a.b;\n}')).toEqual({
    status: 'failed',
    message: expect.stringMatching(/^TypeError: .*'b'/),
    line: 3,
    logs: ['at {"n":1}'],
  });
});

it('checks code without running its function', async () => {
  expect(await transformer.check('w', LOOP)).toBeUndefined();
  expect(await transformer.check('w', '\nexport default (event) => {\n  let = = 1 }')).toMatchObject({ line: 3 });
  expect((await transformer.check('w', 'const a = 1'))?.message).toContain('export default');
  expect((await transformer.check('w', 'import "node:fs"'))?.message).toContain('could not load');
});

it('has no network, files, timers or environment', async () => {
  const names = ['fetch', 'require', 'process', 'setTimeout', 'std', 'os', 'WebAssembly'];
  const reach = `Math.random.constructor('return globalThis')()`;
  expect((await returning(`{ body: ${JSON.stringify(names)}.filter((name) => name in ${reach}) }`)).value.body).toBe(
    '[]',
  );
});

it('carries nothing from one run to the next, and gives each its own random numbers', async () => {
  const code = `let runs = 0; const seen = [];
    export default (event) => {
      const body = [++runs, seen.push(event.text.repeat(9999)), typeof left, typeof {}.changed, [1].map(String), Math.random()];
      globalThis.left = Object.prototype.changed = Array.prototype.map = 1;
      delete Math.random;
      return { body };
    }`;
  const bodies = await Promise.all(Array.from({ length: 300 }, () => bodyOf(code)));
  expect(new Set(bodies.map((body) => body.pop())).size).toBe(300);
  expect(bodies).toEqual(bodies.map(() => [1, 1, 'undefined', 'undefined', ['1']]));
});

it.each([
  ['for (;;);', 'time limit'],
  ['for (;;) try { /(a+)+$/.test("a".repeat(99) + "!"); } catch {}', 'time limit'],
  ['for (const all = []; ; ) all.push(new ArrayBuffer(1e6));', 'memory limit of 64 MiB'],
])('fails only the run that does %s', async (statement, message) => {
  const code = `export default ({ data }) => { if (data.bad) { ${statement} } return { body: data }; }`;
  const results = await Promise.all(['{}', '{"bad":1}', '{}'].map((body) => run(code, { body })));
  expect(results.map(({ status }) => status)).toEqual(['transformed', 'failed', 'transformed']);
  expect(results[1].message).toContain(message);
});

it("does not make other routines or workspaces wait for one's endless loops", async () => {
  const loops = ['a', 'b'].flatMap((workspaceId) => Array.from({ length: 50 }, () => start(LOOP, { workspaceId })));
  let ended = 0;
  for (const { result } of loops) void result.then(() => ended++);
  for (let count = 0; count < 25; count++) {
    for (const workspaceId of ['a', 'c'])
      expect((await returning('{ body: 1 }', { workspaceId, owner: 'other' })).status).toBe('transformed');
  }
  // Taking turns with the loops would have let a hundred of them end.
  expect(ended).toBeLessThan(10);
  for (const { withdraw } of loops) withdraw();
  expect(await loops.at(-1)!.result).toBeUndefined();
});

it('has room for a large event', async () => {
  const body = JSON.stringify(Array.from({ length: 8000 }, (_, id) => ({ id, note: 'x'.repeat(1000) })));
  expect((await returning('{ body: event.data }', { body })).value.body === body).toBe(true);
});
