import type { LookupFunction } from 'node:net';
import { LRUCache } from 'lru-cache';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { isLoopback, isWithin, literalAddressOf, parseNetworks, resolveHost } from '#libs/runtime';
import { NotSent } from './outcome.js';
import { type Environment, proxyFor } from './proxies.js';

/** How long the check of a name's addresses stands, for requests that go through a proxy. */
const RECHECK_MS = 5000;

const LOOPBACK = parseNetworks('127.0.0.0/8, ::1')!;

/** Each attempt has one time-out of its own, for everything. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** Says why an IP address may not be reached, if it may not. */
export type AddressRule = (ip: string) => string | undefined;

export interface ConnectionOptions {
  /** By default every address may be reached. */
  addressProblem?: AddressRule;
  /** Where the proxy variables are read. By default no proxy is used. */
  env?: Environment;
  /** False closes each connection after one request. */
  keepAlive?: boolean;
}

/** The connection goes to an address that was checked here, so a name cannot change its answer in between. */
function guardedLookup(problemOf: AddressRule): LookupFunction {
  return (hostname, options, callback) =>
    void resolveHost(hostname, options).then(
      (found) => {
        const usable = found.filter(({ address }) => problemOf(address) === undefined);
        const [first] = usable;
        if (!first) callback(new NotSent(problemOf(found[0]?.address ?? '')), []);
        else if (options.all) callback(null, usable);
        else callback(null, first.address, first.family);
      },
      (error: Error) => callback(error, []),
    );
}

/** Connections to allowed addresses only, directly or through a proxy. */
export class Connections {
  private readonly problemOf: AddressRule;
  private readonly env: Environment;
  private readonly direct: Agent;
  private readonly proxies = new Map<string, ProxyAgent>();
  private readonly byOrigin = new LRUCache<string, Dispatcher | Promise<Dispatcher>>({ max: 10_000, ttl: RECHECK_MS });

  constructor({ addressProblem = () => undefined, env = {}, keepAlive = true }: ConnectionOptions) {
    this.problemOf = addressProblem;
    this.env = env;
    const connect = { lookup: guardedLookup(addressProblem), autoSelectFamily: true };
    this.direct = new Agent({ ...NO_TIMEOUTS, connect, pipelining: keepAlive ? 1 : 0 });
  }

  /** What carries requests to this URL. It is a promise only where the answer needs a look-up or is a refusal. */
  to(url: URL): Dispatcher | Promise<Dispatcher> {
    let dispatcher = this.byOrigin.get(url.origin);
    if (!dispatcher) this.byOrigin.set(url.origin, (dispatcher = this.choose(url)));
    return dispatcher;
  }

  async close(): Promise<void> {
    await Promise.all([this.direct, ...this.proxies.values()].map((each) => each.destroy()));
  }

  private choose(url: URL): Dispatcher | Promise<Dispatcher> {
    // Node connects to an IP address without a look-up, and the rule may have changed since the target was saved.
    const literal = literalAddressOf(url);
    const problem = literal && this.problemOf(literal);
    if (problem) return Promise.reject(new NotSent(problem));
    const proxy = proxyFor(url, this.env);
    return proxy ? this.through(proxy, literal ?? url.hostname) : this.direct;
  }

  /**
   * The proxy picks among the host's addresses, so all of them must be allowed. A name that does not resolve here is
   * left to the proxy, since a network that has one often has no DNS for the outside.
   */
  private async through(proxy: string, host: string): Promise<Dispatcher> {
    const addresses = (await resolveHost(host).catch(() => [])).map(({ address }) => address);
    const proxyUrl = URL.parse(proxy);
    if (!proxyUrl || !/^(?:https?|socks5?):$/.test(proxyUrl.protocol)) {
      throw new NotSent('HTTP_PROXY and HTTPS_PROXY must be URLs, such as http://proxy:3128');
    }
    // A proxy on another machine would send this to itself, and not to this machine.
    if (!isLoopback(proxyUrl) && addresses.some((address) => isWithin(address, LOOPBACK))) return this.direct;
    const problem = addresses.map((address) => this.problemOf(address)).find(Boolean);
    if (problem) throw new NotSent(problem);
    // Proxies often allow a tunnel only to port 443, so plain HTTP is handed over as a request.
    const agent = this.proxies.get(proxy) ?? new ProxyAgent({ ...NO_TIMEOUTS, uri: proxy, proxyTunnel: false });
    this.proxies.set(proxy, agent);
    return agent;
  }
}
