import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { claimedIdOf } from './claimed-id.js';

const idIn = (body: string, place = '/id') =>
  claimedIdOf({ id: [place] } as any, { headers: {}, body: Buffer.from(body) });

it.each([
  ['{\n  "id": "evt_1",\n  "object": "event"\n}', '/id', 'evt_1'],
  ['{"data":{"id":"inner"},"list":["id","x"],"name":"id","id":"outer"}', '/id', 'outer'],
  ['{"id":"outer","event":{"ok":true,"id":42}}', '/event/id', '42'],
  ['{"id":null}', '/id', null],
  ['{"id":{"id":"inner"}}', '/id', null],
  ['{"id":"cut sho', '/id', null],
  ['{"id":123', '/id', null],
  ['id=7', '/id', null],
])('reads %j at %s as %j', (body, place, id) => expect(idIn(body, place)).toBe(id));

it('finds the id after any small value, and before any bytes', () => {
  const small = fc.jsonValue().filter((value) => JSON.stringify(value).length < 400);
  fc.assert(
    fc.property(small, fc.string(), (before, after) => {
      expect(idIn(`{"a":${JSON.stringify(before)},"id":"evt_1"${after}`)).toBe('evt_1');
    }),
    { seed: 7 },
  );
});

it('looks only at the start of a body', () => expect(idIn(`{"a":"${'x'.repeat(3000)}","id":"evt_1"}`)).toBeNull());
