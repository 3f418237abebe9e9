import { resolve } from 'node:path';
import { Secret } from '#libs/model';
import { type Network, parseNetworks } from '../addresses/addresses.js';
import { isLoopback } from '../addresses/senders.js';

/** How a setting's text becomes its value. `read` gives undefined for text that does not fit. */
export interface Format<Value> {
  expected: string;
  read(text: string): Value | undefined;
}

export function wholeNumber(min: number, max: number): Format<number> {
  return {
    expected: `a whole number from ${min} to ${max}, in digits only`,
    read: (text) => (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined),
  };
}

export function oneOf<const Value extends string>(...values: Value[]): Format<Value> {
  return {
    expected: `one of ${values.join(', ')}`,
    read: (text) => values.find((value) => value === text.toLowerCase()),
  };
}

export const port = wholeNumber(1, 65_535);

export const path: Format<string> = { expected: 'a path', read: (text) => resolve(text) };

export const host: Format<string> = {
  expected: 'a host name or an IP address, without a scheme or a port',
  read: (text) => (/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i.test(text) ? text : undefined),
};

/** A URL without its trailing slash, so that a path can be appended. */
export const baseUrl: Format<string> = {
  expected: 'an http:// or https:// URL without credentials, query or fragment',
  read(text) {
    const url = URL.parse(text);
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) return;
    return url.origin + url.pathname.replace(/\/+$/, '');
  },
};

export const networks: Format<readonly Network[]> = {
  expected: 'CIDR ranges separated by commas, such as 127.0.0.0/8,10.1.0.0/16',
  read: parseNetworks,
};

export function serverUrl(...schemes: string[]): Format<Secret> {
  return {
    expected: `a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`,
    read: (text) => (schemes.some((scheme) => text.startsWith(`${scheme}://`)) ? new Secret(text) : undefined),
  };
}

export const token: Format<Secret> = {
  expected: 'at least 32 printable ASCII characters without spaces',
  read: (text) => (/^[\x21-\x7e]{32,512}$/.test(text) ? new Secret(text) : undefined),
};

/** A relay's URL. The gateway sends its token there, so it must use TLS unless it is on this machine. */
export const relayUrl: Format<string> = {
  expected: 'an https:// URL without credentials, query or fragment; http:// is for loopback only',
  read(text) {
    const url = baseUrl.read(text);
    return url && (url.startsWith('https:') || isLoopback(new URL(url))) ? url : undefined;
  },
};

/** An OpenID provider's issuer. It is kept as written, since a trailing slash is part of its identity. */
export const issuerUrl: Format<string> = {
  expected: relayUrl.expected,
  read: (text) => relayUrl.read(text) && text,
};

export const anyText: Format<string> = { expected: 'text', read: (text) => text };

export const anySecret: Format<Secret> = { expected: 'text', read: (text) => new Secret(text) };

export const relayToken: Format<Secret> = {
  expected: 'at least 16 printable ASCII characters without spaces',
  read: (text) => (/^[\x21-\x7e]{16,600}$/.test(text) ? new Secret(text) : undefined),
};

export const relayAccounts: Format<ReadonlyMap<string, Secret>> = {
  expected:
    'name:token pairs separated by commas, with no name or token twice. A name has letters, digits, - and _, and ' +
    `a token ${relayToken.expected}`,
  read(text) {
    const accounts = new Map<string, Secret>();
    const tokens = new Set<string>();
    for (const entry of text.split(/[,\n]/).filter((each) => each.trim())) {
      const [, name, plain = ''] = /^\s*([\w-]{1,64})\s*:\s*(\S+)\s*$/.exec(entry) ?? [];
      const secret = relayToken.read(plain);
      if (!name || !secret || accounts.has(name) || tokens.has(plain)) return undefined;
      accounts.set(name, secret);
      tokens.add(plain);
    }
    return accounts.size > 0 ? accounts : undefined;
  },
};
