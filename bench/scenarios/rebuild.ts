import { deepStrictEqual } from 'node:assert';
import { createHash } from 'node:crypto';
import type { ApiClient } from '#libs/client';
import { plainContender } from '../contenders/hookwell/contender.js';
import { install } from '../contenders/hookwell/installation.js';
import { figure, print, printGoal, printUsage, progress } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Scenario } from '../harness/scenario.js';
import { median } from '../harness/statistics.js';
import { divided, medianUsage, settle, type Usage, watchCpuUs } from '../harness/usage.js';

async function listing(api: ApiClient): Promise<{ receipts: number; digest: string }> {
  const hash = createHash('sha256');
  let receipts = 0;
  let cursor: string | undefined;
  do {
    const page = await api.call('listReceipts', { query: { limit: 500, cursor } });
    hash.update(JSON.stringify(page.receipts));
    receipts += page.receipts.length;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return { receipts, digest: hash.digest('hex') };
}

export const scenario: Scenario = {
  summary: 'making the receipts of 1 KB events again from the ledger, against taking those events in',
  async run(scope, { rounds, events = 16_000 }) {
    const hookwell = await install(scope);
    const api = hookwell.api();
    const [ingest] = await compare([await plainContender(scope, hookwell, 1024)], { rounds, events });
    const before = await listing(api);
    const isDone = (): Promise<boolean> => api.call('readRebuild', {}).then(({ done, total }) => done === total);

    const measured: { perSecond: number; cpuUs: Usage }[] = [];
    for (let number = 1; number <= rounds; number++) {
      progress(`rebuild ${number} of ${rounds}`);
      await settle(Object.values(hookwell.processes()));
      const cpuUs = watchCpuUs(hookwell.processes());
      const startMs = performance.now();
      await api.call('rebuildReceipts', {});
      await hookwell.up.until('the rebuild is done', isDone, 50);
      const perSecond = before.receipts / ((performance.now() - startMs) / 1000);
      measured.push({ perSecond, cpuUs: divided(cpuUs(), before.receipts) });
      deepStrictEqual(await listing(api), before, 'The rebuilt receipts differ from the first.');
    }

    const perSecond = median(measured.map((each) => each.perSecond));
    print(`  ${figure(before.receipts)} receipts were rebuilt at ${figure(perSecond)} a second.`);
    printUsage('CPU µs a receipt, rebuilding', medianUsage(measured.map((each) => each.cpuUs)));
    printGoal('rebuilding against the ingest rate', perSecond / ingest.perSecond, { atLeast: 3 });
  },
};
