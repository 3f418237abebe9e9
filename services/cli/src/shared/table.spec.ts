import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { newId } from '#libs/model';
import { fitRows, widthOf } from './table.js';

it.each([
  ['plain', 5],
  ['支払い', 6],
  ['Zoe\u0308', 3],
  ['ｶﾅ', 2],
  ['한'.normalize('NFD'), 2],
  ['👩‍💻🇩🇪❤️', 6],
  ['a\u200bb', 2],
])('gives %j a width of %d', (text, width) => expect(widthOf(text)).toBe(width));

it('lines up wide and combining characters, and cuts the widest column between characters', () => {
  const rows = [
    ['支払い'.repeat(9), 'a'],
    ['e\u0301'.repeat(30), 'b'],
    ['short', null],
  ];
  expect(fitRows(rows, '', 17)).toEqual(['支払い支払い…   a', `${'e\u0301'.repeat(13)}…  b`, 'short           -']);
});

it('continues a row on the next line where its columns cannot share one', () => {
  const [time, id] = ['2026-09-01T00:00:00.000Z', newId('rtn')];
  expect(fitRows([[time, 'ok', id]], '', 40)).toEqual([`${time}  ok\n  ${id}`]);
});

it('fits any rows into the room with their ids whole, and cuts nothing where there is no limit', () => {
  const id = newId('conn');
  const text = fc.string({ unit: fc.constantFrom('a', '支', 'e\u0301', '👩‍💻'), maxLength: 120, size: 'max' });
  const table = fc.array(fc.tuple(text, text, fc.constant(id), text, text), { minLength: 1, maxLength: 3 });
  const fits = fc.property(table, fc.integer({ min: 40, max: 200 }), (rows, room) => {
    for (const row of fitRows(rows, '  ', room)) {
      expect(row).toContain(id);
      for (const line of row.split('\n')) expect(widthOf(line)).toBeLessThanOrEqual(room);
    }
    const whole = fitRows(rows, '', Infinity).map((row) => row.replaceAll(' ', ''));
    expect(whole).toEqual(rows.map((row) => row.join('')));
  });
  fc.assert(fits, { seed: 1, numRuns: 40 });
});
