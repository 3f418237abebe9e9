import { startBullmq } from '../contenders/bullmq/contender.js';
import { startPulled } from '../contenders/hookwell/dispatched.js';
import { atBothSizes } from '../contenders/sizes.js';
import { startTarget } from '../contenders/target.js';
import { printGoal } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Scenario } from '../harness/scenario.js';

export const scenario: Scenario = {
  summary: 'events through to a worker that claims them and reports back, against BullMQ workers',
  byDefault: true,
  run: (outer) =>
    atBothSizes(outer, async (scope, bytes, plan) => {
      const [hookwell, taking, posting] = await compare(
        [
          await startPulled(scope, bytes),
          await startBullmq(scope, bytes),
          { ...(await startBullmq(scope, bytes, await startTarget(scope))), name: 'BullMQ, posting' },
        ],
        plan,
      );
      printGoal('rate against a worker that only takes its jobs', hookwell.perSecond / taking.perSecond, {
        atLeast: 1.3,
      });
      printGoal('rate against one that posts them', hookwell.perSecond / posting.perSecond, { atLeast: 1 });
    }),
};
