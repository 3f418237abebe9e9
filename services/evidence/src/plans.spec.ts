import { expect, it } from '@jest/globals';
import { Bodies, listBatches } from '#libs/bodies';
import { usePlans } from '#test/plans';
import { append, readKnown } from './admission/statements.js';
import { LedgerReader } from './ledger/reader.js';
import { schema } from './schema.js';

// One busy workspace beside 499 quiet ones.
const plans = usePlans(
  schema,
  `INSERT INTO evidence.heads SELECT 'ws_' || n, CASE n WHEN 0 THEN 200000 ELSE 10 END, '' FROM generate_series(0, 499) n;
   INSERT INTO evidence.segments (workspace_id, first_position, last_position, entries)
   SELECT workspace_id, last - 9, last, '{}' FROM evidence.heads, generate_series(10, position, 10) last;
   INSERT INTO evidence.markers SELECT lpad(n::text, 32, '0')::uuid, 'evd_' || n FROM generate_series(1, 50000) n;
   INSERT INTO evidence.bodies (batch_id, workspace_ids, key_id, sealed)
   SELECT lpad(n::text, 8, '0'), ARRAY['ws_' || n % 500], 'key', 'sealed' FROM generate_series(1, 20000) n`,
);

const marker = (n: number) => String(n).padStart(32, '0');
const batchId = (n: number) => String(n).padStart(8, '0');

it('reads only the heads and markers of a commit', () =>
  plans.expectRowsRead(102, async () => {
    const keys = Array.from({ length: 100 }, (_, n) => marker(1 + n * 400));
    expect((await readKnown(plans.database, ['ws_0', 'ws_7'], keys)).markers.size).toBe(100);
  }));

it('appends without reading more than the head that it moves', () =>
  plans.expectRowsRead(3, async (run) => {
    const known = await readKnown(plans.database, ['ws_1'], []);
    const position = 11 + run;
    const admission: any = {
      heads: new Map([['ws_1', { position, hash: 'next' }]]),
      entries: [{ workspaceId: 'ws_1', position, line: '{}' }],
      markers: new Map([[marker(60_000 + run), 'evd_new']]),
    };
    expect(await append(plans.database, known, admission, [])).toBe(true);
  }));

it.each([
  ['its start', 0, 1001],
  ['near its end', 199_950, 5],
])('reads one page of a long ledger from %s', (_name, after, most) =>
  plans.expectRowsRead(most, async () => {
    expect(await new LedgerReader(plans.database).readLines([['ws_0', after]])).not.toEqual([]);
  }),
);

it('loads only the batches of bodies that are asked for', () =>
  plans.expectRowsRead(3, async () => {
    const bodies = new Bodies(plans.database, undefined as any);
    bodies.open = async (id) => ({ id }) as any;
    const loaded = [];
    for await (const { id } of bodies.load([5, 9000, 19_000].map(batchId))) loaded.push(id);
    expect(loaded).toHaveLength(3);
  }));

it.each(['ASC', 'DESC'] as const)("takes a bounded step, %s, through the bodies for a quiet workspace's", (direction) =>
  plans.expectRowsRead(2001, async () => {
    const { batchIds } = await listBatches(plans.database, 'ws_7', { after: '', before: 'z' }, direction);
    expect(batchIds).toHaveLength(4);
  }),
);
