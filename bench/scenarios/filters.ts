import type { Filter } from '#libs/model';
import { contenderOf, startHookwell, startSubscriber } from '../contenders/hookwell/contender.js';
import { install } from '../contenders/hookwell/installation.js';
import { printGoal } from '../harness/report.js';
import { compare } from '../harness/rounds.js';
import type { Contender, Scenario } from '../harness/scenario.js';
import { routineSender } from '../senders/routine.js';

/** Eight objects of sixteen fields, with names short enough for 1 KB. */
const FIELDS = Object.fromEntries(Array.from('abcdefghijklmnop', (name, index) => [name, index % 10]));
const DATA = Object.fromEntries(Array.from('stuvwxyz', (name) => [name, FIELDS]));

/** In both lists every filter matches, so none is skipped. */
const EQUALITIES = Object.keys(DATA).flatMap((object) =>
  Object.entries(FIELDS).map(([field, value]) => ({ pointer: `/${object}/${field}`, value })),
);

const ORDER = {
  amount: 750,
  total: '750.00',
  currency: 'eur',
  status: 'paid',
  ref: 'refs/tags/v2.14.0',
  email: 'ada@example.com',
  tags: ['new', 'priority'],
  lines: [1, 2, 3].map((quantity) => ({ sku: `sku-${quantity}`, quantity })),
};

const MIXED: Filter[] = [
  { pointer: '/amount', op: 'gt', value: 500 },
  { pointer: '/total', op: 'lte', value: 1000 },
  { pointer: '/currency', op: 'in', value: ['usd', 'eur', 'gbp'] },
  { pointer: '/status', op: 'ne', value: 'void' },
  { pointer: '/ref', op: 'glob', value: 'refs/tags/*' },
  { pointer: '/ref', op: 'regex', value: 'v\\d+\\.\\d+\\.\\d+$' },
  { pointer: '/email', op: 'suffix', value: '@example.com' },
  { pointer: '/tags', op: 'contains', value: 'priority' },
  { pointer: '/lines', some: [{ pointer: '/quantity', op: 'gte', value: 3 }] },
  { not: { pointer: '/refunded', op: 'exists', value: true } },
];

export const scenario: Scenario = {
  summary:
    "1 KB events to a routine's own URL with 128 equalities or ten mixed operators, against a plain subscription",
  async run(scope, { rounds, events = 16_000 }) {
    const start = async (name: string, filters: Filter[], data: object): Promise<Contender> => {
      const hookwell = await install(scope, name);
      const api = hookwell.api();
      const { routine_id, url, secret } = await api.call('createRoutine', {
        body: { name: 'filtered', trigger: { type: 'webhook' }, filters },
      });
      const source = { api, routineId: routine_id, sender: routineSender(url!, secret!, data, 1024) };
      return contenderOf(hookwell, [source], await startSubscriber(scope, hookwell));
    };
    const [plain, equalities, mixed] = await compare(
      [
        await startHookwell(scope, 1024, 'plain'),
        await start(`${EQUALITIES.length} filters`, EQUALITIES, DATA),
        await start(`${MIXED.length} mixed operators`, MIXED, ORDER),
      ],
      { rounds, events },
    );
    printGoal('rate of 128 equalities against plain', equalities.perSecond / plain.perSecond, { atLeast: 0.6 });
    printGoal('rate of ten mixed operators against plain', mixed.perSecond / plain.perSecond, { atLeast: 0.9 });
  },
};
