import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseJsonText } from '../json/parse.js';
import { stringifyJson } from '../json/value.js';
import { compareNumbers } from './decimal.js';
import { firstFailure } from './evaluate.js';
import { exampleOf } from './example.js';
import { readFilters, storeFilters } from './filter.js';
import { compileGlob } from './glob.js';
import { OPERATOR_NAMES, OPERATORS } from './operators.js';
import { describeFilter, formatOperand, parseFilter, parseOperand } from './text.js';
import { filtersProblem } from './validation.js';

const filterOf = (given) => (typeof given === 'string' ? parseFilter(given).value : given);
const stored = (...given) => storeFilters(given.map(filterOf));
const failure = (filters, json, request = {}) =>
  firstFailure(stored(...filters), { data: parseJsonText(json).value, body: Buffer.from(json), ...request })?.label;

describe('an operator', () => {
  it.each([
    ['/a!=1', ['2', '"1"', 'null'], ['1', '1.0']],
    ['/a in paid, 2, null', ['"paid"', '2', 'null'], ['"2"', '["paid"]']],
    ['/a in 100000000000000000000', ['1e20'], ['100000000000000000001']],
    ['/a not_in paid,open', ['"void"', '[]'], ['"open"']],
    ['/a exists', ['null', 'false', '{}'], []],
    ['/a exists false', [], ['null']],
    ['/a prefix 12', ['"123"'], ['123', '"312"']],
    ['/a suffix .com', ['"a.com"'], ['"a.com "', '[".com"]']],
    ['/a contains bug', ['"a bug"', '["x","bug"]'], ['["a bug"]', '{"bug":1}', '"Bug"']],
    ['/a contains 9007199254740993', ['[9007199254740993]'], ['[9007199254740992]']],
    ['/a~refs/tags/*', ['"refs/tags/v1/x"', '"refs/tags/"'], ['"xrefs/tags/v1"']],
    ['/a~v?.\\*', ['"v1.*"', '"v😀.*"'], ['"v1.2"', '"v1x*"', '"v.*"']],
    ['/a regex (?i)^v\\d+$', ['"V12"'], ['"v12\\n"', '"av1"']],
    ['/a regex b+', ['"abc"'], ['["b"]']],
    [
      '/a>500',
      ['500.01', '"750.00"', '"500.00000000000000000001"', '1e999'],
      ['500', '"500.0"', '"1e3"', '""', '[501]'],
    ],
    ['/a>=0', ['0', '"-0.0"'], ['null', 'true', '" 1"', '"0x10"', '-1e-9']],
    ['/a<9007199254740993', ['9007199254740992', '"9007199254740992.9"'], ['9007199254740993']],
    ['/a<=0.1', ['0.1', '"0.10"', '"-7"'], ['"0.100000000000000001"']],
    ['/a>500', ['500.00000000000000001', '5.00000000000000001E2'], ['500.00000000000000000', '499.99999999999999999']],
    ['/a>0', ['1e-400'], ['-1e-400', '0e400']],
    ['/a>12345678901234567890', ['12345678901234567890.5'], ['12345678901234567889.5', '1.234567890123456789e19']],
    [
      { pointer: '/a', some: [{ not: { pointer: '', op: 'lte', value: 1 } }] },
      ['[1,1.00000000000000001]'],
      ['[1,1.0]'],
    ],
    ['/a>0.10000000000000000001', ['"0.10000000000000000002"'], ['"0.100000000000000000005"']],
  ])('%s', (filter, passing, failing) => {
    const passes = (json) => failure([filter], `{"a":${json}}`) === undefined;
    expect([...passing, ...failing].filter(passes)).toEqual(passing);
  });

  const SAMPLES = { scalar: 'x', list: ['x'], boolean: true, number: 1, text: 'x' };
  const each = OPERATOR_NAMES.map((op) => ({ pointer: '/a', op, value: SAMPLES[OPERATORS[op].takes] }));

  it('passes on an absent value only if it is a negative one', () => {
    expect(each.filter((filter) => !failure([filter], '{}')).map(({ op }) => op)).toEqual(['ne', 'not_in']);
  });

  it.each(each)('$op has a test event that passes and one that fails, and reads back from its words', (filter) => {
    expect(exampleOf(stored(filter))).toBeDefined();
    expect(exampleOf(stored({ not: filter }))).toBeDefined();
    expect({ op: 'eq', ...filterOf(describeFilter(filter)) }).toEqual(filter);
  });

  it('compares decimals as exact arithmetic does', () => {
    const near = fc.bigInt(-99n, 99n).chain((a) => fc.constantFrom(a, a + 10n ** 30n, a - 10n ** 400n));
    const text = (n) =>
      `${n < 0 ? '-' : ''}${String(n < 0 ? -n : n)
        .padStart(3, '0')
        .replace(/..$/, '.$&')}`;
    const property = fc.property(near, near, (a, b) => {
      expect(Math.sign(compareNumbers(text(a), text(b))) + 0).toBe(Math.sign(Number(a - b)));
      expect(Math.sign(compareNumbers(a, text(b))) + 0).toBe(Math.sign(Number(a * 100n - b)));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('matches a glob as a backtracking expression would', () => {
    const of = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 6 });
    const property = fc.property(of('a', 'b', '*', '?'), of('a', 'b', '\n'), (glob, text) => {
      const expected = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`, 's').test(text);
      expect(compileGlob(glob, '*?')(text)).toBe(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it.each(['/a regex ^(a+)+$', `/a~${'*a'.repeat(50)}*b`, '/a>1'])('%s ends on a megabyte that it fails', (filter) => {
    const text = `${filter.includes('>') ? '0' : 'a'}`.repeat(2 ** 20);
    expect(failure([filter], `{"a":"${text}!"}`)).toBe('/a');
  });
});

describe('a filter', () => {
  it('needs one item to pass all of `some`', () => {
    const filter = { pointer: '/items', some: ['/sku=a', '/n>1'].map(filterOf) };
    expect(failure([filter], '{"items":[{"sku":"a","n":1},{"sku":"b","n":2}]}')).toBe('/items');
    expect(failure([filter], '{"items":{"0":{"sku":"a","n":2}}}')).toBe('/items');
    expect(failure([filter], '{"items":[7,{"sku":"a","n":2}]}')).toBeUndefined();
  });

  it('reads a header in any case, and each value of a parameter, as text', () => {
    const request = { headers: { 'X-Env': 'prod' }, query: 'shop=7&tag=a+b&tag=c' };
    const passes = (filter) => failure([filter], 'bytes', request) === undefined;
    const passing = ['header:x-env=prod', 'header:X-No!=1', 'query:shop=7', 'query:shop in 6,7', 'query:tag=a b'];
    const failing = ['header:X-No exists', 'query:tag!=c', 'query:shop>7', 'query:Shop exists'];
    expect([...passing, ...failing].filter(passes)).toEqual(passing);
  });

  it.each([
    [[{ all: ['/a=1', '/b=1'].map(filterOf) }], '/b'],
    [[{ any: ['/a=2', '/a=3', 'query:q=1'].map(filterOf) }], 'any(/a, query q)'],
    [[{ not: filterOf('/a=1') }], 'not(/a)'],
    [['header:X-Env=prod'], 'header X-Env'],
    [['/a>0', '/a<1'], '/a (filter 2)'],
  ])('is named when it fails: %j', (filters, label) => expect(failure(filters, '{"a":1}')).toBe(label));

  it('is stored as plain JSON, in the form of version 0.1 where it has no more than that had', () => {
    const filters = [filterOf('/a=1'), { not: { pointer: '/b', some: [filterOf(`/c in ${2n ** 64n}`)] } }];
    expect(storeFilters(filters)[0]).toEqual({ pointer: '/a', json: '1' });
    expect(stringifyJson(readFilters(JSON.parse(JSON.stringify(storeFilters(filters)))))).toBe(stringifyJson(filters));
  });

  const ok = { pointer: '/a', value: 1 };
  const nested = (depth) => (depth === 0 ? ok : { any: [nested(depth - 1)] });

  it.each([
    [[null], 'filters.0: a filter must be an object'],
    [[{ pointer: '/a' }], 'value must be a string'],
    [[{ ...ok, header: 'X' }], 'property header should not exist'],
    [[{ ...ok, op: 'toString' }], 'op must be one of eq, ne'],
    [[{ ...ok, op: 'in' }], 'value must be a list'],
    [[{ ...ok, op: 'gt', value: '1,000' }], 'value must be a number'],
    [[{ ...ok, op: 'regex', value: '(a)\\1' }], 'cannot be used for regex'],
    [[1, 2].map(() => ({ ...ok, op: 'regex', value: '[a-z]{600}' })), 'filters.1: value is too complex'],
    [[{ query: 'a', value: null }], 'use the op exists'],
    [[{ header: 'X Y', value: 1 }], "a header's name"],
    [[{ some: [ok] }], 'pointer must be a JSON Pointer'],
    [[ok, { any: [ok, { not: { all: [] } }] }], 'filters.1.any.1.not: all must be a list of at least one'],
    [[{ not: [ok] }], 'filters.0.not: a filter must be an object'],
    [[nested(7)], 'nested 6 deep at most'],
    [[ok, { any: Array(128).fill(ok) }], '128 conditions at most'],
  ])('is refused: %#', (filters, words) => expect(filtersProblem(filters)).toContain(words));

  it('is taken at the limits', () => expect(filtersProblem([nested(6), ...Array(127).fill(ok)])).toBeUndefined());
});

describe('a test event', () => {
  it.each([
    [['/n>5', '/n<6']],
    [['/n>=9007199254740993', '/n!=9007199254740994']],
    [['/s suffix .js', '/s contains /lib/', '/s prefix src']],
    [['/tags contains 1', '/tags contains 2']],
    [['/s in a,b', '/s!=a', '/o exists', '/o/k=1', '/gone exists false']],
    [['/ref regex ^refs/(heads|tags)/v[0-9]+\\.\\d{2,}(-rc)?$']],
    [['/a=1', { any: ['/a=2', 'query:q~x*'].map(filterOf) }, 'header:X-N>3']],
    [['a', 'b'].map((value) => ({ pointer: '/items', some: [{ pointer: '/sku', value }] }))],
    [[{ not: { all: ['/a!=1', '/b exists false'].map(filterOf) } }]],
  ])('is made for %j', (filters) => {
    const { data, ...request } = exampleOf(stored(...filters));
    expect(failure(filters, stringifyJson(data), request)).toBeUndefined();
  });

  it('is not made up where no guess passes, however many ways there are', () => {
    const either = (n) => ({ any: [`/a${n}=1`, `/b${n}=1`].map(filterOf) });
    expect(exampleOf(stored('/n>5', '/n<5', ...Array.from({ length: 60 }, (_, n) => either(n))))).toBeUndefined();
  });
});

describe('a typed filter', () => {
  it.each([
    [' /amount >= 500 ', { pointer: '/amount', op: 'gte', value: 500 }],
    ['/env = prod ', { pointer: '/env', value: 'prod' }],
    ['/env=" prod"', { pointer: '/env', value: ' prod' }],
    ['/a~1b=x>y', { pointer: '/a~1b', value: 'x>y' }],
    ['/a~1b~x*', { pointer: '/a~1b', op: 'glob', value: 'x*' }],
    ['/version~1.*', { pointer: '/version', op: 'glob', value: '1.*' }],
    ['/first name=A in B', { pointer: '/first name', value: 'A in B' }],
    ['/q regex a=b', { pointer: '/q', op: 'regex', value: 'a=b' }],
    ['/s in "a, b", c', { pointer: '/s', op: 'in', value: ['a, b', 'c'] }],
    ['/a=', { pointer: '/a', value: '' }],
    ['=all', { pointer: '', value: 'all' }],
    ['{"not":{"pointer":"/a","value":1}}', { not: { pointer: '/a', value: 1 } }],
  ])('%s', (text, value) => expect(parseFilter(text)).toEqual({ ok: true, value }));

  it.each(['amount>5', '/a', '/a==1', '/a=>1', '/a=<1', '/a<>1', '/a>five', '/a in', '{"any":', ''])(
    'is refused: "%s"',
    (text) => {
      expect(parseFilter(text).ok).toBe(false);
    },
  );

  it('has a value that reads back as it was shown', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '1', ' ', ',', '"', '[', ']', '\\', '\n'), maxLength: 4 });
    const property = fc.property(fc.array(fc.oneof(text, fc.integer()), { minLength: 1 }), text, (list, one) => {
      expect(parseOperand('list', formatOperand('list', list))).toEqual(list);
      expect(parseOperand('text', formatOperand('text', one))).toBe(one);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
