import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { type Address, isIn, isPlain, literalAddressOf, type Network } from './addresses.js';

/** More proxies than this are never in a row, and a header of any length costs no more to read. */
const MAX_HOPS = 16;
const MAPPED = '::ffff:';

/** Some proxies add the port: `192.0.2.1:4711`, `[2001:db8::1]:4711`. */
function parseHop(hop: string): Address | undefined {
  const text = hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return isPlain(text) ? ipaddr.process(text) : undefined;
}

function isAmong(address: Address, networks: readonly Network[] = []): boolean {
  return networks.some((network) => isIn(address, network));
}

/** Whoever has one IPv6 address has its whole /64. */
function nameOf(address: Address): string {
  return address instanceof ipaddr.IPv6
    ? `${address.toNormalizedString().split(':', 4).join(':')}::/64`
    : address.toString();
}

/**
 * Whom a request's limits are counted against: its peer, or behind trusted proxies the last address in
 * `X-Forwarded-For` that is not one of them. What stands before that is the sender's own claim.
 */
export function senderOf(request: Pick<IncomingMessage, 'socket' | 'headers'>, proxies?: readonly Network[]): string {
  const peer = request.socket.remoteAddress ?? '';
  const forwarded = proxies && request.headers['x-forwarded-for'];
  if (!forwarded && !peer.includes(':')) return peer;
  if (!forwarded && peer.startsWith(MAPPED)) return peer.slice(MAPPED.length);

  let sender = parseHop(peer);
  if (!sender) return peer;
  const hops = forwarded ? String(forwarded).split(',').slice(-MAX_HOPS) : [];
  for (const hop of hops.reverse()) {
    const further = parseHop(hop);
    if (!further || !isAmong(sender, proxies)) break;
    sender = further;
  }
  return nameOf(sender);
}

/** Whether what is sent to this URL stays on this machine. */
export function isLoopback(url: URL): boolean {
  const literal = literalAddressOf(url);
  return literal ? ipaddr.process(literal).range() === 'loopback' : url.hostname === 'localhost';
}
