import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { MAX_JSON_DEPTH, parseJson } from './parse.js';
import { compilePointer, readPointer } from './pointer.js';
import { itemRanges, memberRange } from './ranges.js';
import { stringifyJson } from './value.js';

const SEEDED = { seed: 4, numRuns: 300 };
const parse = (text: string): any => parseJson(Buffer.from(text));
const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const space = fc.string({ unit: fc.constantFrom(' ', '\n', '\r', '\t'), maxLength: 2 });

describe('parseJson', () => {
  it('keeps integers past 2^53 exact, and only those as bigint', () => {
    const text = '[9007199254740991,9007199254740992,-9007199254740993,"9007199254740993",0.12345678901234567890,1e21]';
    expect(parse(text).value).toEqual([
      2 ** 53 - 1,
      2n ** 53n,
      -(2n ** 53n) - 1n,
      '9007199254740993',
      0.12345678901234568,
      1e21,
    ]);
  });

  it('reads any big integer back digit for digit, whatever text is around it', () => {
    const tricky = fc.string({ unit: fc.constantFrom('"', '\\', '12345678901234567890', ' ', 'é') });
    fc.assert(
      fc.property(fc.bigInt({ min: 2n ** 53n, max: 10n ** 400n }), tricky, (big, text) => {
        const json = `{${JSON.stringify(`k${text}`)}:[${JSON.stringify(text)},${big},-${big}]}`;
        expect(stringifyJson(parse(json).value)).toBe(json);
      }),
      SEEDED,
    );
  });

  it.each(['1', '9007199254740993'])('treats __proto__ and repeated keys as data beside the number %s', (number) => {
    const { value } = parse(`{"__proto__":{"admin":${number}},"a":1,"a":2}`);
    expect(stringifyJson(value)).toBe(`{"__proto__":{"admin":${number}},"a":2}`);
    expect(value.admin).toBeUndefined();
  });

  it('skips a byte-order mark', () => {
    expect(parse('\uFEFF{"a":1}').value).toEqual({ a: 1 });
  });

  it('refuses what is too deep, not JSON or not UTF-8, without quoting it', () => {
    expect(parse(nested(MAX_JSON_DEPTH)).ok).toBe(true);
    expect([parse(nested(MAX_JSON_DEPTH + 1)).fault, parse(nested(100_000)).fault]).toEqual(['depth', 'depth']);
    expect(parse('{"card": 4242')).toEqual({ ok: false, fault: 'syntax', detail: 'is not valid JSON' });
    expect(parseJson(Buffer.from('"é"', 'latin1'))).toMatchObject({ fault: 'encoding' });
  });
});

describe('a pointer', () => {
  const { value } = parse('{"a/b":{"~":[10,null]},"":1,"~1":2,"s":"text"}');

  it.each([
    ['/a~1b/~0/0', 10],
    ['/a~1b/~0/1', null],
    ['/', 1],
    ['/~01', 2],
    ['', value],
  ])('%j reads its value', (pointer, expected) => {
    expect(readPointer(value, compilePointer(pointer)!)).toEqual(expected);
  });

  it.each(['/constructor', '/__proto__', '/a~1b/~0/length', '/a~1b/~0/01', '/a~1b/~0/-', '/s/0'])(
    '%s finds nothing',
    (pointer) => {
      expect(readPointer(value, compilePointer(pointer)!)).toBeUndefined();
    },
  );

  it.each(['a', '/a~', '/a~2'])('cannot be %s', (pointer) => {
    expect(compilePointer(pointer)).toBeUndefined();
  });
});

describe('byte ranges', () => {
  it('give each item of an array exactly as it was written', () => {
    const item = fc.tuple(space, fc.jsonValue({ stringUnit: 'binary' }), fc.nat(2), space);
    fc.assert(
      fc.property(fc.array(item), space, fc.boolean(), (items, gap, wrapped) => {
        const texts = items.map(([, value, indent]) => JSON.stringify(value, null, indent));
        const array = `[${items.map(([before, , , after], index) => before + texts[index] + after).join(',')}${gap}]`;
        const json = Buffer.from(
          `\uFEFF${gap}${wrapped ? `{"a":["events"],"events"${gap}:${gap}${array},"z":[1]}` : array}`,
        );
        const ranges = itemRanges(json, wrapped ? 'events' : undefined);
        expect(ranges.map(({ start, end }) => json.toString('utf8', start, end))).toEqual(texts);
      }),
      SEEDED,
    );
  });

  it('find the member that parsing finds', () => {
    const json = Buffer.from('{"k":1,"\\u006b": 22 ,"v":"k","o":{"k":3}}');
    const { start, end } = memberRange(json, 'k')!;
    expect(json.toString('utf8', start, end)).toBe('22');
  });
});
