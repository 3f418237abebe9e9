import dns, { type LookupAddress, type LookupOptions } from 'node:dns';

const LOOPBACK: LookupAddress[] = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

/** A host's addresses. Names under `.localhost` are loopback (RFC 6761), also where the system's resolver lacks them. */
export async function resolveHost(hostname: string, options: LookupOptions = {}): Promise<LookupAddress[]> {
  try {
    return await dns.promises.lookup(hostname, { ...options, all: true });
  } catch (error) {
    if (/(?:^|\.)localhost\.?$/i.test(hostname)) return LOOPBACK;
    throw error;
  }
}
