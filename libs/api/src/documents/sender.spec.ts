import { expect, it } from '@jest/globals';
import { compileSender, isCustom, PROFILES, senderProblem } from '#libs/vendors';
import { checked } from './parse.js';
import { definitionOf, SenderDocument } from './sender.js';

const read = (given: object) =>
  definitionOf(checked(SenderDocument, given, (each) => senderProblem(definitionOf(each))));
const hmac = (more: object = {}) => ({ verify: { type: 'hmac', header: 'X-Mac', ...more } });
const timed = (timestamp: object, signed = '{timestamp}.{body}') =>
  hmac({ signed, timestamp: { header: 'T', ...timestamp } });

it.each([
  [{}, 'verify must'],
  [{ verify: { type: 'rsa' } }, 'verify must'],
  [hmac({ header: undefined }), 'verify: header'],
  [hmac({ header: '/sig' }), 'verify: header'],
  [hmac({ header: 'Content-Length' }), 'verify: header Content-Length belongs'],
  [hmac({ algorithm: 'md5' }), 'verify: algorithm'],
  [hmac({ encoding: 'text' }), 'verify: encoding'],
  [hmac({ key: null }), 'verify: key'],
  [hmac({ prefix: 'a\r\n' }), 'verify: prefix'],
  [hmac({ secret: 'x' }), 'verify: property secret'],
  [hmac({ signed: 'body' }), 'verify: signed'],
  [hmac({ signed: { body: null } }), 'verify: signed must be text'],
  [hmac({ signed: '{account}{body}' }), 'verify: signed'],
  [hmac({ signed: '{body}{body}' }), 'verify: signed'],
  [hmac({ signed: '{timestamp}{body}' }), 'verify: timestamp'],
  [hmac({ signed: '{id}{body}' }), 'id is needed'],
  [hmac({ timestamp: { item: 't=' } }), 'verify: separator'],
  [hmac({ timestamp: {} }), 'verify.timestamp: header or item'],
  [timed({ header: 'x-mac' }), 'verify.timestamp: header'],
  [timed({ tolerance_s: 0 }), 'verify.timestamp: tolerance_s'],
  [{ verify: { type: 'token' } }, 'verify: header or query'],
  [{ verify: { type: 'token', query: 'q', prefix: 'p' } }, 'verify: prefix'],
  [{ ...hmac(), id: { header: 'A', pointer: '/a' } }, 'id: header or pointer'],
  [{ ...hmac(), id: { pointer: 'id' } }, 'id: pointer'],
  [{ ...hmac(), id: { header: 'x-mac' } }, 'id: header x-mac carries a credential'],
  [{ ...hmac(), type: { header: 'Authorization' } }, 'type: header Authorization carries a credential'],
  [{ ...hmac(), methods: [] }, 'methods'],
  [{ ...hmac(), methods: ['HEAD'] }, 'methods'],
])('refuses %j with its field', (given, words) => {
  expect(() => read(given)).toThrow(words);
});

it.each([
  [hmac(), 'signed'],
  [timed({}), 'fresh'],
  [timed({ tolerance_s: null }), 'signed'],
  [timed({}, '{body}'), 'signed'],
  [timed({}, '{timestamp}'), 'token'],
  [{ verify: { type: 'token', query: 'q' } }, 'token'],
  [{ verify: { type: 'basic' } }, 'token'],
])('gives %j the trust %s', (given, trust) => {
  expect(compileSender('custom_a', read(given)).trust).toBe(trust);
});

it('passes on no event header that Hookwell or the broker sets', () => {
  const given = { ...hmac(), id: { header: 'Nats-Msg-Id' }, type: { header: 'X-Kind' } };
  expect(compileSender('custom_a', read(given)).eventHeaders).toEqual(['X-Kind']);
});

it('has names that no built-in vendor has', () => {
  expect(PROFILES.filter(({ name, provider }) => isCustom(name) || isCustom(provider))).toEqual([]);
});
