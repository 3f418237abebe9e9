import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { WebhookEvent } from './event.js';

const FORM = 'application/x-www-form-urlencoded';

const read = (body: string | Buffer, type?: string) =>
  new WebhookEvent({ type: 'push', body: Buffer.from(body), headers: { 'content-type': type } }).json();

it("reads the same data from JSON and from GitHub's form encoding", () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.string({ unit: 'grapheme' })), (data) => {
    const payload = JSON.stringify(data);
    expect(JSON.stringify(read(payload, 'application/json'))).toBe(payload);
    expect(JSON.stringify(read(new URLSearchParams({ payload }).toString(), FORM))).toBe(payload);
  });
  fc.assert(property, { seed: 1 });
});

it.each([
  ['\uFEFF{"a":1}', undefined, { a: 1 }],
  ['{"a":"x=1&y"}', FORM, { a: 'x=1&y' }],
  ['{"id":12345678901234567890}', 'application/json', { id: 12345678901234567890n }],
  ['Body=Hi+there&To=%2B1&To=%2B2', `${FORM}; charset=utf-8`, { Body: 'Hi there', To: ['+1', '+2'] }],
  ['payload=%7B%7D&other=1', FORM, { payload: '{}', other: '1' }],
  ['payload=words', FORM, { payload: 'words' }],
])('reads %s', (body, type, data) => expect(read(body, type)).toEqual(data));

it.each([
  ['<a>secret</a>', 'text/xml'],
  ['{"secret":', FORM],
  [Buffer.from([0xff]), undefined],
])('says that %s is no JSON, without quoting it', (body, type) => {
  expect(() => read(body, type)).toThrow(
    /^The body of run_test is not (valid JSON|UTF-8)\. Read it with text\(\) or body\.$/,
  );
});
