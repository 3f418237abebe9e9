import { expect, it } from '@jest/globals';
import { stemFloor } from '#libs/model';
import { usePlans } from '#test/plans';
import { readCounts } from './overview/counts.js';
import { readRunCounts } from './overview/run-counts.js';
import { typeBucket } from './receipts/facets.js';
import { listEventTypes, listReceipts, readReceipt } from './receipts/queries.js';
import { rowOf } from './receipts/rows.js';
import { schema } from './schema.js';

const NOW_MS = Date.parse('2027-01-01');
const PREFIX = `rcp_${stemFloor(NOW_MS - 3_600_000)}`;
const { proof } = rowOf({} as any, { body_sha256: '0'.repeat(64), body_bytes: 1, trust: 'signed' } as any);

// Each of 20 workspaces has a facet for each of three statuses. The first has 50,000 receipts: its three oldest failed
// and have a rare type, its newest 5,000 are queued, and the rest succeeded. Twenty routines have counts.
const plans = usePlans(
  schema,
  `INSERT INTO receipts.facets (facet_id, workspace_id, routine_id, result, run_status, type_bucket, life)
   SELECT w * 3 + s, 'ws_' || w, 'rtn_' || w, 'started', (ARRAY['succeeded', 'queued', 'failed'])[s + 1],
     CASE s WHEN 2 THEN ${typeBucket('rare')} ELSE ${typeBucket('usual')} END, 'usual'
   FROM generate_series(0, 19) w, generate_series(0, 2) s;
   INSERT INTO receipts.receipts (facet_id, revision, attempts, receipt_id, delivery_id, event_type, proof)
   SELECT CASE WHEN n <= 3 THEN 2 WHEN n <= 45000 THEN 0 WHEN n <= 50000 THEN 1 ELSE 3 + n % 57 END, 1, 1,
     '${PREFIX}' || lpad(n::text, 18, '0'), '"d' || n || '"', CASE WHEN n <= 3 THEN '"rare"' ELSE '"usual"' END, '${proof}'
   FROM generate_series(1, 55000) n;
   INSERT INTO receipts.counts (workspace_id, subject, width, minute, admitted, ignored, failed)
   SELECT 'ws_0', 'rtn_' || r, width, ${NOW_MS / 60_000} - n * width, 1, 0, 0
   FROM generate_series(0, 19) r, (VALUES (1), (30)) w (width), generate_series(0, 1440) n`,
);

const scope = { workspaceId: 'ws_0', routineIds: ['rtn_0'] };
const receiptId = (n: number) => PREFIX + String(n).padStart(18, '0');

it.each([
  ['the newest', {}, {}, 51],
  ['a page far down', {}, { below: { id: receiptId(20_000) } }, 51],
  ['a rare status', { run_status: 'failed' }, {}, 3],
  ['a rare type', { event_type: 'rare' }, {}, 3],
  ['a type that no event has', { event_type: 'none' }, {}, 0],
  ['one delivery', { delivery_id: 'd777' }, {}, 1],
])('lists %s without reading the other receipts', (_name, filters: any, range: any, length) =>
  plans.expectRowsRead(300, async () => {
    expect(await listReceipts(plans.database, scope, filters, { limit: 50, ...range })).toHaveLength(length);
  }),
);

it('lists the types from one receipt each', () =>
  plans.expectRowsRead(70, async () => {
    expect(await listEventTypes(plans.database, scope, {})).toEqual(['rare', 'usual']);
  }));

it.each([
  ['1h', 60],
  ['24h', 48],
  ['30d', 1417],
] as const)("charts a routine's last %s from its own %d rows", (period, rows) =>
  plans.expectRowsRead(rows, async () => {
    const { totals } = await readCounts(plans.database, { workspaceId: 'ws_0', subject: 'rtn_0' }, period, NOW_MS);
    expect(totals.admitted).toBe(rows);
  }),
);

it('reads one receipt by its key', () =>
  plans.expectRowsRead(2, async () => {
    expect(await readReceipt(plans.database, scope, receiptId(777))).toMatchObject({ delivery_id: 'd777' });
  }));

it('stops counting a backlog at a thousand', () =>
  plans.expectRowsRead(1100, async () => {
    expect(await readRunCounts(plans.database, 'ws_0', 0, NOW_MS)).toMatchObject({
      rtn_0: { queued: 1000, failed: 3 },
    });
  }));
