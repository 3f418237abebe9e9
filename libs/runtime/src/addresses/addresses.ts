import ipaddr from 'ipaddr.js';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = readonly [Address, number];

/** Only this part of IPv6 has been given out for the public internet. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/**
 * Whether an address is in the standard notation. ipaddr.js also takes forms such as `10/8` and `010.0.0.1`, which do
 * not mean what they seem to.
 */
export function isPlain(address: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(address) || ipaddr.IPv6.isValid(address);
}

/** CIDR ranges or single addresses, separated by commas. Undefined if any is neither. */
export function parseNetworks(text: string): Network[] | undefined {
  const networks: Network[] = [];
  for (const item of text.split(/[\s,]+/).filter(Boolean)) {
    const cidr = item.includes('/') ? item : `${item}/${item.includes(':') ? 128 : 32}`;
    if (!isPlain(item.split('/')[0] ?? '') || !ipaddr.isValidCIDR(cidr)) return undefined;
    networks.push(ipaddr.parseCIDR(cidr));
  }
  return networks;
}

export function isIn(address: Address, [base, bits]: Network): boolean {
  return address.kind() === base.kind() && address.match(base, bits);
}

export function isWithin(ip: string, networks: readonly Network[]): boolean {
  const address = ipaddr.process(ip);
  return networks.some((network) => isIn(address, network));
}

function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6));
}

/** Why an HTTP target may not be reached at this IP address, if it may not. */
export function addressProblem(ip: string, allowed: readonly Network[] = []): string | undefined {
  if (!ipaddr.isValid(ip)) return 'the host has no valid IP address';
  const address = ipaddr.process(ip);
  if (isPublic(address) || isWithin(ip, allowed)) return undefined;
  return `${address.toString()} is not a public address; add its range to HOOKWELL_ALLOW_TARGETS to allow it`;
}

/** The URL's host, if that is an IP address. Node connects to one without a look-up. */
export function literalAddressOf({ hostname }: URL): string | undefined {
  const host = hostname.replace(/^\[|\]$/g, '');
  return isPlain(host) ? host : undefined;
}

/** Why a target's URL is not allowed, as far as that is known without a DNS look-up. */
export function targetUrlProblem(text: string, allowed: readonly Network[] = []): string | undefined {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return 'it must be an http:// or https:// URL';
  if (url.username || url.password) return 'it must not hold credentials; put them in headers, which are sealed';
  const literal = literalAddressOf(url);
  return literal && addressProblem(literal, allowed);
}
