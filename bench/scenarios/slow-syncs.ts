import { findPostgres } from '#cli/servers';
import { startBullmq } from '../contenders/bullmq/contender.js';
import { findRedis } from '../contenders/bullmq/redis.js';
import { startHookwell } from '../contenders/hookwell/contender.js';
import { startInsert } from '../contenders/insert/contender.js';
import { figure, print, printGoal } from '../harness/report.js';
import { compare, measure } from '../harness/rounds.js';
import type { Contender, Scenario } from '../harness/scenario.js';
import { slowDownSyncs, SYNC_MS } from '../harness/slow-syncs.js';

/** On a slow disk each connection spends its time waiting, so more of them share each sync. */
const POOL_SIZE = 128;

/** An answer that comes sooner than a sync means that the shim is not in effect, or that nothing was synced. */
async function assertWaitsForSync(contender: Contender): Promise<void> {
  const { p50Ms } = await measure(contender, contender.newRound(50), 1);
  print(`  ${contender.name} answers one connection in ${figure(p50Ms)} ms.`);
  if (p50Ms < SYNC_MS) throw new Error(`${contender.name} answers sooner than a sync takes.`);
}

export const scenario: Scenario = {
  summary: `1 KB events with every sync of PostgreSQL and Redis slowed to ${SYNC_MS} ms`,
  async run(scope, { rounds, events = 16_000 }) {
    const plain = await startHookwell(scope, 1024, 'Hookwell, plain syncs');
    const obstacle = slowDownSyncs(scope, await findPostgres(print), await findRedis());
    if (obstacle) return print(`  Not run: ${obstacle}.`);
    const slowed = [
      await startHookwell(scope, 1024),
      await startBullmq(scope, 1024),
      await startInsert(scope, 1024, POOL_SIZE),
    ] as const;
    for (const contender of slowed) await assertWaitsForSync(contender);

    const [fast, slow] = await compare([plain, ...slowed], { rounds, events });
    printGoal('rate against plain syncs', slow.perSecond / fast.perSecond, { atLeast: 0.7 });
  },
};
