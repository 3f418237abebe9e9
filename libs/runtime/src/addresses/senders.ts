import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { type Address, isIn, isPlain, literalAddressOf, type Network } from './addresses.js';

/** How many entries of `X-Forwarded-For` are read, which bounds the cost of a long header. */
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

/** The rate-limit key of an address. For IPv6 that is its /64, since one client usually controls all of it. */
function nameOf(address: Address): string {
  return address instanceof ipaddr.IPv6
    ? `${address.toNormalizedString().split(':', 4).join(':')}::/64`
    : address.toString();
}

/**
 * The client that a request counts against for rate limits: its peer, or behind trusted proxies the last address in
 * `X-Forwarded-For` that is not one of them. Earlier entries could be forged.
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
