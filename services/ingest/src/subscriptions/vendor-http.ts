import type { Dispatcher } from 'undici';
import type { Transport } from '#libs/signatures';

let dispatcher: Dispatcher | undefined;

/** The gateway's way to a vendor's own hosts. It obeys HTTPS_PROXY and NO_PROXY, and is loaded with its first request. */
export const vendorHttp: { send: Transport } = {
  async send(url, init) {
    const { EnvHttpProxyAgent, fetch } = await import('undici');
    return fetch(url, { ...init, dispatcher: (dispatcher ??= new EnvHttpProxyAgent()) });
  },
};
