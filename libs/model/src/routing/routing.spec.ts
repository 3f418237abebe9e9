import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseJsonText } from '../json/parse.js';
import type { JsonScalar, JsonValue } from '../json/value.js';
import { envelopeOf, eventData } from './envelope.js';
import { exampleOf } from '../filters/example.js';
import { storeFilters } from '../filters/filter.js';
import { literalType } from '../filters/glob.js';
import { exampleType, takesType, typeSlip } from './event-types.js';
import { whyIgnored } from './matching.js';
import type { Selection } from './selection.js';
import { routineProblem } from './problems.js';
import { nextTickMs } from './schedule.js';

const NOW = Date.parse('2027-03-27T12:00:00Z');

function selecting(pairs: [string, JsonScalar][], more: Partial<Selection> = {}): Selection {
  const filters = storeFilters(pairs.map(([pointer, value]) => ({ pointer, value })));
  return { trigger: { type: 'webhook' }, event_type: null, filters, ...more };
}

const parse = (json: string) => (parseJsonText(json) as { value: JsonValue }).value;
const schedule = (cron: string, timezone = 'UTC') => ({ type: 'schedule', cron, timezone }) as const;

describe('a filter', () => {
  it.each<[string, JsonScalar, string, boolean]>([
    ['/a', 1, '{"a":1.0}', true],
    ['/a', 1, '{"a":"1"}', false],
    ['/a', true, '{"a":1}', false],
    ['/a', '', '{"a":null}', false],
    ['/a', null, '{"a":null}', true],
    ['/a', null, '{}', false],
    ['', 'all', '"all"', true],
    ['/', 1, '{"":1}', true],
    ['/a~1b/~01', 1, '{"a/b":{"~1":1}}', true],
    ['/a/1', 'y', '{"a":["x","y"]}', true],
    ['/a/01', 'y', '{"a":["x","y"]}', false],
    ['/a/length', 2, '{"a":["x","y"]}', false],
    ['/a/0', 'x', '{"a":"xy"}', false],
    ['/__proto__/__proto__', null, '{}', false],
    ['/a', 9007199254740993n, '{"a":9007199254740993}', true],
    ['/a', 9007199254740993n, '{"a":9007199254740992}', false],
    ['/a', 9007199254740992n, '{"a":9007199254740993}', false],
    ['/a', 1e20, '{"a":1e20}', true],
    ['/a', 1e21, '{"a":1000000000000000000000}', true],
  ])('at "%s" for %s, on %s: %s', (pointer, value, json, matches) => {
    const skip = whyIgnored(selecting([[pointer, value]]), { eventType: 't', data: parse(json) });
    expect(skip).toEqual(matches ? undefined : { reason: 'filter', failed_filter: pointer });
  });

  it('is named in a receipt by a pointer of bounded length', () => {
    const skip = whyIgnored(selecting([[`/${'a'.repeat(2000)}`, 1]]), { eventType: 't', data: {} });
    expect(skip?.failed_filter).toBe(`/${'a'.repeat(79)}…`);
  });

  it("starts at an envelope's data, which is null when left out", () => {
    expect(eventData({ routine_id: 'rtn_a' }, { type: 't' })).toBeNull();
    expect(eventData({ routine_id: null }, { data: 1 })).toEqual({ data: 1 });
  });

  it('is ignored by a schedule, as the type is', () => {
    const selection = selecting([['/a', 1]], { trigger: schedule('* * * * *'), event_type: 'other' });
    expect(whyIgnored(selection, { eventType: 't', data: null })).toBeUndefined();
  });
});

describe('an event type', () => {
  const onSource = (event_types: string[], event_type: string | null = null) =>
    selecting([], {
      trigger: { type: 'subscription', connection_id: 'c', subscription_id: 's', event_types },
      event_type,
    });

  it.each([
    ['invoice.*', ['invoice.paid', 'invoice.a.b', 'invoice.'], ['invoice', 'invoiceXpaid', 'my.invoice.paid', null]],
    ['*.created', ['a.created'], ['a.created.not']],
    ['*', ['a', null], []],
    ['what?', ['what?'], ['whats']],
    [literalType('a\\*.*'), ['a\\*.*'], ['a\\*.b', 'a*.*']],
  ])('"%s" takes only what it should', (pattern, taken, others) => {
    for (const selection of [selecting([], { event_type: pattern }), onSource(['other', pattern])]) {
      expect([...taken, ...others].filter((type) => takesType(selection, type))).toEqual(taken);
    }
  });

  it("of a test event is one of the vendor's if any fits, and never the pattern itself", () => {
    expect(exampleType(onSource(['invoice.*']), ['charge.paid', 'invoice.paid'])).toBe('invoice.paid');
    expect(exampleType(onSource(['invoice.*']), [])).toBe('invoice.test');
    expect(exampleType(onSource(['invoice.*'], '*.paid'), [])).toMatch(/^invoice\..*\.paid$/);
    expect(routineProblem(onSource(['invoice.*'], 'invoice.paid'), NOW)).toBeUndefined();
    expect(routineProblem(onSource(['invoice.*'], 'charge.paid'), NOW)).toContain('event_types');
  });

  it('is refused with a comma or a space at its end, unless it was saved so before', () => {
    expect(typeSlip({}, { event_type: 'issues, push' })).toContain('comma');
    expect(typeSlip({}, onSource(['push ']))).toContain('space');
    expect(typeSlip({}, onSource(['push\u200b']))).toContain('invisible');
    expect(typeSlip(onSource(['a, b']), onSource(['a, b', 'Order Created']))).toBeUndefined();
  });
});

describe('settings that nothing could start', () => {
  const steps = fc.array(fc.constantFrom('/a', '/0', '/', '/~1', '/__proto__', '/constructor', '/data'), {
    maxLength: 3,
  });
  const value = fc.constantFrom<JsonScalar>(null, true, 0, 1.5, '0', '\ud800', 2n ** 64n);

  it('are exactly the filters that contradict each other, and all others have an event that matches', () => {
    const filter = fc.tuple(
      steps.map((each) => each.join('')),
      value,
    );
    const property = fc.property(fc.array(filter, { maxLength: 5 }), (pairs) => {
      const contradictory = pairs.some(([a, x]) => pairs.some(([b, y]) => (a === b ? x !== y : b.startsWith(`${a}/`))));
      const selection = selecting(pairs);
      expect(routineProblem(selection, NOW) !== undefined).toBe(contradictory);
      const example = exampleOf(selection.filters);
      const data = example && eventData({ routine_id: 'rtn_a' }, parse(envelopeOf(selection, example.data)));
      expect(whyIgnored(selection, { eventType: 't', data }) !== undefined).toBe(contradictory);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('include filters that need a deeper or larger body than is taken', () => {
    const deepest = selecting([['/a'.repeat(255), 1]]);
    expect(routineProblem(deepest, NOW)).toBeUndefined();
    expect(parseJsonText(envelopeOf(deepest, exampleOf(deepest.filters)!.data)).ok).toBe(true);
    expect(routineProblem(selecting([['/a'.repeat(256), 1]]), NOW)).toContain('nested');
    expect(routineProblem(selecting([['', 'é'.repeat(33_000)]]), NOW)).toContain('65536 bytes');
  });

  it("include a type that the trigger's list leaves out", () => {
    const trigger = { type: 'subscription', connection_id: 'c', subscription_id: 's', event_types: ['a'] };
    const selection = selecting([], { trigger, event_type: 'b' } as Partial<Selection>);
    expect(routineProblem(selection, NOW)).toContain('event_types');
  });

  it.each(['0 0 30 2 *', '61 * * * *', '* * * *', '2030-01-01T00:00:00', '*/0 * * * *', ''])(
    'include the schedule "%s"',
    (cron) => expect(routineProblem(selecting([], { trigger: schedule(cron) }), NOW)).toContain('trigger: cron'),
  );
});

it.each([
  ['0/15 * * * *', '*/15 * * * *'],
  ['5/20 * * * *', '5,25,45 * * * *'],
  ['0 0/30 * * * ?', '0,30 * * * *'],
  ['0 0 1/10 * *', '0 0 1,11,21,31 * *'],
  ['0 9 * * mon, FRI', '0 9 * * 1,5'],
  [' 0  9\t* * * ', '0 9 * * *'],
  ['@daily', '0 0 * * *'],
])('reads the cron "%s" as "%s"', (written, plain) => {
  expect(routineProblem(selecting([], { trigger: schedule(written) }), NOW)).toBeUndefined();
  for (let afterMs = NOW, ticks = 0; ticks < 6; ticks++) {
    const tickMs = nextTickMs(schedule(plain), afterMs)!;
    expect(nextTickMs(schedule(written), afterMs)).toBe((afterMs = tickMs));
  }
});

it('names what is wrong in a cron that has its five fields', () => {
  expect(routineProblem(selecting([], { trigger: schedule('0 22-2 * * *') }), NOW)).toMatch(/cannot be read.*22-2/);
});

it("ticks by the time zone's clock, across its change to summer time", () => {
  expect(nextTickMs(schedule('0 9 * * *', 'Europe/Berlin'), NOW)).toBe(Date.parse('2027-03-28T07:00:00Z'));
  expect(nextTickMs(schedule('*/2 * * * * *'), NOW)).toBe(NOW + 2000);
});
