/** One machine that runs `up` behind Caddy. */
export interface Server {
  /** With a port, unless that is 443. */
  domain: string;
  /** Node's path, then the CLI's. */
  program: [node: string, cli: string];
  ports: Record<'gatewayPort' | 'apiPort' | 'runsPort' | 'metricsPort', number>;
}

const DOMAIN = /^(?:(?!-)[a-z\d-]{1,63}(?<!-)(?:\.|$))+$/;

/** A host name as people paste it: in any case or script, perhaps with `https://`, a port or a final slash. */
export function readDomain(given: string): string | undefined {
  const text = given.trim();
  if (/[\s\\?#@]/.test(text)) return undefined;
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (url?.protocol !== 'https:' || url.pathname !== '/' || !DOMAIN.test(url.hostname)) return undefined;
  // Caddy answers the certificate authority's challenges on port 80.
  return ['0', '80'].includes(url.port) ? undefined : url.host.replace(/\.(?=:|$)/, '');
}
