import { startPosting } from '../contenders/hookwell/dispatched.js';
import { startTarget } from '../contenders/target.js';
import { printGoal } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Scenario } from '../harness/scenario.js';

const TRANSFORM = `export default ({ id, type, data }) => {
  const { guid, summary } = data.issue ?? data.pull_request;
  return { body: { id, kind: type + '.' + data.action, guid, summary }, headers: { 'x-kind': type } };
};`;

export const scenario: Scenario = {
  summary: '1 KB events through a small transform to an HTTP target, against the same without it',
  async run(scope, { rounds, events = 16_000 }) {
    const target = await startTarget(scope);
    const [plain, transformed] = await compare(
      [
        await startPosting(scope, 1024, target),
        await startPosting(scope, 1024, target, { name: 'with a transform', transform: TRANSFORM }),
      ],
      { rounds, events },
    );
    printGoal('rate with a transform against without', transformed.perSecond / plain.perSecond, { atLeast: 0.7 });
  },
};
