import type { ReceiptQuery } from '#libs/api/documents';
import type { ApiClient } from '#libs/client';
import { plainContender, startHookwell, untilProjected } from '../contenders/hookwell/contender.js';
import { growHistory, HISTORY_MS } from '../contenders/hookwell/history.js';
import { install } from '../contenders/hookwell/installation.js';
import { subscribe } from '../contenders/hookwell/sources.js';
import { sendAll } from '../harness/load.js';
import { figure, printGoal, printTable } from '../harness/report.js';
import { compare, measure } from '../harness/rounds.js';
import type { Contender, Scenario } from '../harness/scenario.js';
import { interrupted, type Scope } from '../harness/scope.js';
import { median } from '../harness/statistics.js';
import { github } from '../senders/github.js';
import { makePosts } from '../senders/sender.js';

const REAL_EVENTS = 1000;
const PAGE_READS = 41;

/** Fewer than a page, so that a query which filters as it scans has to read the whole table. */
const RARE_EVENTS = 20;

interface Store {
  contender: Contender;
  api: ApiClient;
  /** Each page to time, with the number of rows that it must have. */
  pages: Record<string, [query: ReceiptQuery, rows: number]>;
}

async function startStore(scope: Scope, receipts: number): Promise<Store> {
  const hookwell = await install(scope, `${figure(receipts)} stored`);
  const api = hookwell.api();
  const contender = await plainContender(scope, hookwell, 1024);
  await measure(contender, contender.newRound(REAL_EVENTS));
  await growHistory(hookwell, receipts);
  const paused = await subscribe(api, { sender: github(1024), routine: { active: false } });
  await sendAll(hookwell.port, makePosts([paused.sender], RARE_EVENTS).requests);
  await untilProjected(hookwell);

  const before = new Date(Date.now() - HISTORY_MS / 2).toISOString();
  const middle = await api.call('listReceipts', { query: { before } });
  const common = middle.receipts[0]!;
  const rare = (await api.call('listReceipts', { query: { routine_id: paused.routineId } })).receipts[0]!;
  const pages: Store['pages'] = {
    'no filter': [{}, 50],
    before: [{ before }, 50],
    since: [{ since: before }, 50],
    'cursor, halfway': [{ cursor: middle.next_cursor! }, 50],
    'routine_id, common': [{ routine_id: common.routine_id! }, 50],
    'routine_id, rare': [{ routine_id: paused.routineId }, RARE_EVENTS],
    'connection_id, common': [{ connection_id: common.connection_id! }, 50],
    'connection_id, rare': [{ connection_id: rare.connection_id! }, RARE_EVENTS],
    'subscription_id, common': [{ subscription_id: common.subscription_id! }, 50],
    'subscription_id, absent': [{ subscription_id: 'wsub_absent' }, 0],
    delivery_id: [{ delivery_id: common.delivery_id! }, 1],
    'event_type, common': [{ event_type: 'issues' }, 50],
    'event_type, absent': [{ event_type: 'repository' }, 0],
    'result, common': [{ result: 'started' }, 50],
    'result, rare': [{ result: 'ignored' }, RARE_EVENTS],
    'run_status, common': [{ run_status: 'published' }, 50],
    'run_status, absent': [{ run_status: 'failed' }, 0],
    'two that never meet': [{ routine_id: common.routine_id!, result: 'ignored' }, 0],
  };
  return { contender, api, pages };
}

async function timePageMs({ api, pages }: Store, name: string): Promise<number> {
  interrupted.throwIfAborted();
  const [query, rows] = pages[name]!;
  const startMs = performance.now();
  const { receipts } = await api.call('listReceipts', { query });
  if (receipts.length !== rows) throw new Error(`The page "${name}" has ${receipts.length} rows, not ${rows}.`);
  return performance.now() - startMs;
}

async function comparePages(small: Store, large: Store): Promise<void> {
  const rows: { name: string; figures: number[] }[] = [];
  for (const name of Object.keys(large.pages)) {
    const [smallMs, largeMs]: [number[], number[]] = [[], []];
    for (let read = 0; read < PAGE_READS; read++) {
      smallMs.push(await timePageMs(small, name));
      largeMs.push(await timePageMs(large, name));
    }
    rows.push({ name, figures: [median(smallMs), median(largeMs), median(largeMs) / median(smallMs)] });
  }
  const heading = ['ms for a page', small.contender.name, large.contender.name, 'ratio'];
  printTable([heading, ...rows.map(({ name, figures }) => [name, ...figures.map(figure)])]);
  const worst = rows.reduce((a, b) => (b.figures[2]! > a.figures[2]! ? b : a));
  printGoal(`time for the worst page (${worst.name}) against a tenth of the receipts`, worst.figures[2]!, {
    atMost: 2,
  });
}

export const scenario: Scenario = {
  summary: 'with --stored receipts (2 million): pages against a tenth of that, and the rate against empty',
  async run(scope, { rounds, events = 16_000, stored }) {
    if (stored < 20 * REAL_EVENTS) throw new Error(`--stored must be at least ${20 * REAL_EVENTS}.`);
    const large = await startStore(scope, stored);
    await comparePages(await startStore(scope, Math.round(stored / 10)), large);
    const [empty, full] = await compare([await startHookwell(scope, 1024, 'empty'), large.contender], {
      rounds,
      events,
    });
    printGoal('rate against empty', full.perSecond / empty.perSecond, { atLeast: 0.8 });
  },
};
