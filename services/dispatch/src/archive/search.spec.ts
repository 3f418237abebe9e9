import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { excerptOf, inBase64, spellingsOf } from './search.js';

it.each([
  ['Zoë', '{"name":"Zo\\u00eb"}'],
  ['Zoë', '{"name":"Zo\\u00EB"}'],
  ['2027/14', '{"invoice":"2027\\/14"}'],
  ['R&D', '{"team":"R\\u0026D"}'],
  ['the "one"', '{"note":"the \\"one\\""}'],
  ['+44 20', 'From=%2B44+20'],
  ['+44 20', 'From=%2b44+20'],
  ["o'neil@x.ie", "to=o'neil%40x.ie"],
  ['Zoë', 'payload=%7B%22name%22%3A%22Zo%5Cu00eb%22%7D'],
])('finds %s in %s', (text, body) => {
  expect(excerptOf(Buffer.from(body), spellingsOf(text))).toBe(body);
});

it('cuts an excerpt between characters', () => {
  const body = Buffer.from(`${'€'.repeat(99)} 1234 ${'€'.repeat(99)}`);
  expect(excerptOf(body, spellingsOf('1234'))).toBe(`${'€'.repeat(19)} 1234 ${'€'.repeat(19)}`);
  expect(excerptOf(body, spellingsOf('12345'))).toBeUndefined();
});

it('finds a text in base64 wherever it stands, and no text that differs at either end', () => {
  const bytes = (minLength: number) => fc.uint8Array({ minLength }).map((each) => Buffer.from(each));
  const encodings = fc.constantFrom('base64' as const, 'base64url' as const);
  fc.assert(
    fc.property(bytes(0), bytes(8), bytes(0), encodings, fc.boolean(), (before, text, after, encoding, atStart) => {
      const whole = Buffer.concat([before, text, after]);
      const body = Buffer.from(`{"data":"${whole.toString(encoding)}"}`);
      expect(inBase64(text)(body)).toBe(true);
      const other = Buffer.from(text);
      other[atStart ? 0 : other.length - 1]! ^= 1;
      expect(inBase64(other)(body)).toBe(whole.includes(other));
    }),
    { seed: 15, numRuns: 1000 },
  );
});
