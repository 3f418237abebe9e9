import { isWithin, literalAddressOf, parseNetworks } from '#libs/runtime';

export type Environment = Readonly<Record<string, string | undefined>>;

/** As curl does, this prefers the name in lower case. */
function variable(env: Environment, name: string): string {
  return (env[name] || env[name.toUpperCase()] || '').trim();
}

/** An entry of NO_PROXY is `*`, an address or range, or a domain with its subdomains, and may end in a port. */
function covers(entry: string, url: URL): boolean {
  const [, host = entry, port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (host === '*') return true;
  const address = literalAddressOf(url);
  if (address) return isWithin(address, parseNetworks(host) ?? []);
  return `.${url.hostname}`.endsWith(`.${host.replace(/^\*?\./, '')}`);
}

/** The proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY name for this URL, if any. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const proxy = variable(env, url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  const exceptions = variable(env, 'no_proxy')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (!proxy || exceptions.some((entry) => covers(entry, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
