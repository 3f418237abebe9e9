import { printGoal } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Scenario } from '../harness/scenario.js';
import { startBullmq } from './bullmq/contender.js';
import { startHookwell } from './hookwell/contender.js';
import { startInsert } from './insert/contender.js';

/** Hookwell against both alternatives, with bodies of one size. */
export function race(plan: { kilobytes: number; events: number; timesInsert: number }): Scenario {
  const bytes = plan.kilobytes * 1024;
  return {
    summary: `${plan.kilobytes} KB events over 256 connections, against BullMQ and one INSERT a request`,
    byDefault: true,
    async run(scope, { rounds, events = plan.events }) {
      const [hookwell, bullmq, insert] = await compare(
        [await startHookwell(scope, bytes), await startBullmq(scope, bytes), await startInsert(scope, bytes)],
        { rounds, events },
      );
      printGoal('rate against BullMQ', hookwell.perSecond / bullmq.perSecond, { atLeast: 2 });
      printGoal('rate against one INSERT', hookwell.perSecond / insert.perSecond, { atLeast: plan.timesInsert });
      printGoal('p99 time to answer against BullMQ', hookwell.p99Ms / bullmq.p99Ms, { below: 0.7 });
    },
  };
}
