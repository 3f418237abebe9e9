import { startBullmq } from '../contenders/bullmq/contender.js';
import { startPosting } from '../contenders/hookwell/dispatched.js';
import { atBothSizes } from '../contenders/sizes.js';
import { startTarget } from '../contenders/target.js';
import { printGoal, printUsage } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Scenario } from '../harness/scenario.js';
import { divided, total } from '../harness/usage.js';

export const scenario: Scenario = {
  summary: 'events through to an HTTP target, against a BullMQ worker that posts to the same one',
  byDefault: true,
  run: (outer) =>
    atBothSizes(outer, async (scope, bytes, plan) => {
      const target = await startTarget(scope);
      const posting = await startPosting(scope, bytes, target);
      const [hookwell, bullmq] = await compare([posting, await startBullmq(scope, bytes, target)], plan);
      const tables = divided(await posting.tableBytes(), (plan.rounds + 1) * plan.events);
      printUsage(
        'Bytes an event, in the larger tables',
        Object.fromEntries(Object.entries(tables).filter(([, each]) => each >= 10)),
      );
      if (bytes === 1024) printGoal('the database, for each event', total(tables) / 1024, { atMost: 2 }, ' KB');
      printGoal('rate against BullMQ', hookwell.perSecond / bullmq.perSecond, { atLeast: 1.5 });
    }),
};
