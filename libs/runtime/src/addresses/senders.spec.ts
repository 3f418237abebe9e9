import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseNetworks } from './addresses.js';
import { senderOf } from './senders.js';

const PROXIES = parseNetworks('10.0.0.0/8, ::1');

function request(remoteAddress: string, forwarded?: string): any {
  return { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
}

it.each([
  ['a peer without the header', '10.0.0.1', undefined, '10.0.0.1'],
  ['an untrusted peer, whatever it claims', '192.0.2.1', '198.51.100.7', '192.0.2.1'],
  ['an IPv4 peer of an IPv6 socket', '::ffff:192.0.2.1', undefined, '192.0.2.1'],
  ['the address that a proxy saw', '::ffff:10.0.0.1', '198.51.100.7', '198.51.100.7'],
  ['the address before two proxies', '::1', '203.0.113.9, 198.51.100.7,10.2.3.4', '198.51.100.7'],
  ['an address with a port', '10.0.0.1', '198.51.100.7:4711', '198.51.100.7'],
  ['an IPv6 address with a port', '10.0.0.1', '[2001:DB8::1]:4711', '2001:db8:0:0::/64'],
  ['the /64 of an IPv6 peer', '2001:db8:1:2:3:4:5:6', undefined, '2001:db8:1:2::/64'],
  ['the proxy, if it names no address', '10.0.0.1', '198.51.100.7, unknown', '10.0.0.1'],
])('counts against %s', (_name, peer, forwarded, sender) => {
  expect(senderOf(request(peer, forwarded), PROXIES)).toBe(sender);
});

it('trusts no proxy by default', () => {
  expect(senderOf(request('127.0.0.1', '198.51.100.7'))).toBe('127.0.0.1');
});

it('ignores whatever a sender puts in the header itself', () => {
  const property = fc.property(fc.oneof(fc.string(), fc.ipV4(), fc.ipV6()), (claim) => {
    expect(senderOf(request('10.0.0.1', `${claim}, 198.51.100.7`), PROXIES)).toBe('198.51.100.7');
  });
  fc.assert(property, { seed: 7 });
});
