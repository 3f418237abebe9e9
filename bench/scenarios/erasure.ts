import type { Counted } from '#libs/api';
import type { ApiClient } from '#libs/client';
import { untilProjected } from '../contenders/hookwell/contender.js';
import { install, type Installation } from '../contenders/hookwell/installation.js';
import { subscribe } from '../contenders/hookwell/sources.js';
import { sendAll } from '../harness/load.js';
import { figure, printGoal, printTable, progress } from '../harness/report.js';
import type { Scenario } from '../harness/scenario.js';
import { interrupted } from '../harness/scope.js';
import { median } from '../harness/statistics.js';
import { github } from '../senders/github.js';
import { makePosts, type Sender } from '../senders/sender.js';

const MOST_STORED = 1_000_000;
const FILL_EVENTS = 50_000;

type Page = (cursor?: string) => Promise<Counted>;

/** Follows the cursor to the end, expects exactly one event, and gives the seconds that it took. */
async function timeToFindOne(page: Page): Promise<number> {
  const startMs = performance.now();
  let [count, cursor] = [0, undefined as string | undefined];
  do {
    interrupted.throwIfAborted();
    const answer = await page(cursor);
    count += answer.count;
    cursor = answer.next_cursor ?? undefined;
  } while (cursor);
  if (count !== 1) throw new Error(`${count} events were found, not one.`);
  return (performance.now() - startMs) / 1000;
}

/** Each request covers only what was stored before the rounds, so all of them read the same amount. */
function pagesOf(api: ApiClient, before: string, text: string): Record<'search' | 'erase', Page> {
  return {
    async search(cursor) {
      const { matches, next_cursor } = await api.call('searchBodies', { body: { text, before, cursor } });
      return { count: matches.length, next_cursor };
    },
    erase: (cursor) => api.call('eraseBodies', { body: { text, before, cursor } }),
  };
}

async function ingestRate(hookwell: Installation, requests: Buffer[]): Promise<number> {
  const startMs = performance.now();
  await sendAll(hookwell.port, requests);
  await untilProjected(hookwell);
  return requests.length / ((performance.now() - startMs) / 1000);
}

/** Gives some of the events' ids, each of which is in one body. */
async function fill(hookwell: Installation, sender: Sender, total: number, wanted: number): Promise<string[]> {
  const texts: string[] = [];
  for (let sent = 0; sent < total; sent += FILL_EVENTS) {
    progress(`storing events: ${figure(sent)} of ${figure(total)}`);
    const { requests, ids } = makePosts([sender], Math.min(FILL_EVENTS, total - sent));
    await ingestRate(hookwell, requests);
    if (sent <= total / 2) texts.splice(0, wanted, ...ids.slice(0, wanted));
  }
  return texts;
}

export const scenario: Scenario = {
  summary: 'erasing one event among --stored (at most a million): its time against a search, and ingest meanwhile',
  async run(scope, { rounds, events = 16_000, stored }) {
    const total = Math.max(Math.min(stored, MOST_STORED), 2 * rounds);
    const hookwell = await install(scope);
    const { api, sender } = await subscribe(hookwell.api(), { sender: github(1024) });
    const texts = await fill(hookwell, sender, total, 2 * rounds);
    const before = new Date().toISOString();
    const rows: number[][] = [];
    for (let round = 0; round < rounds; round++) {
      progress(`round ${round + 1} of ${rounds}`);
      const quiet = pagesOf(api, before, texts.pop()!);
      const [searchS, eraseS] = [await timeToFindOne(quiet.search), await timeToFindOne(quiet.erase)];
      const alone = await ingestRate(hookwell, makePosts([sender], events).requests);
      const { requests } = makePosts([sender], events);
      const [meanwhile] = await Promise.all([
        ingestRate(hookwell, requests),
        timeToFindOne(pagesOf(api, before, texts.pop()!).erase),
      ]);
      rows.push([searchS, eraseS, alone, meanwhile]);
    }
    const medians = rows[0]!.map((_, column) => median(rows.map((row) => row[column]!)));
    const [searchS, eraseS, alone, meanwhile] = medians as [number, number, number, number];
    printTable([
      ['events stored', 'search s', 'erasure s', 'events/s alone', 'events/s while erasing'],
      [total, ...medians].map(figure),
    ]);
    printGoal("an erasure's time against a search's", eraseS / searchS, { atMost: 2 });
    printGoal('rate while erasing', meanwhile / alone, { atLeast: 0.8 });
  },
};
