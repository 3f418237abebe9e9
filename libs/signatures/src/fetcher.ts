import { hash } from 'node:crypto';
import { MINUTE_MS, SECOND_MS } from '#libs/model';
import { Fault } from './inspection.js';

export const MAX_CACHED_KEYS = 16;
/** Past this many, only an address that has caused none gets one, so that a stranger cannot use up the vendor's. */
export const NEW_FETCHES_A_MINUTE = 10;
export const MAX_NEW_FETCHES_A_MINUTE = 100;
export const KEY_CACHE_MS = 60 * MINUTE_MS;

/** The least time between two fetches of one thing. */
const COOLDOWN_MS = 10 * SECOND_MS;
const TIMEOUT_MS = 5 * SECOND_MS;
const MAX_ANSWER_BYTES = 64 * 1024;

const TOO_MANY = new Fault(
  'key_unavailable',
  'too many unknown keys were named in the last minute, so this one was not fetched',
);

/** Makes one request. The gateway's goes through its proxy, if it has one. */
export type Transport = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body?: string | undefined;
    redirect: 'error';
    signal: AbortSignal;
  },
) => Promise<{ status: number; body: AsyncIterable<Uint8Array> | null }>;

export interface Wanted<Value> {
  /** The caller has checked that it is the vendor's, and HTTPS. */
  readonly url: string;
  /** The address of the unverified request that asks for it. Without one, the fetch is not rationed. */
  readonly askedBy?: string;
  /** Makes it a POST. */
  readonly json?: string;
  /** Throws if the answer is not what was asked for. */
  readonly read: (text: string) => Value;
  /** False where a cached value lacks something that the vendor may have added since. */
  readonly isEnough?: (value: Value) => boolean;
}

/**
 * Fetches one source's keys from its vendor. Anyone who knows the source's URL can name a key, so fetches of new keys are
 * rationed. Renewing a cached key is not, and a failed fetch evicts nothing.
 */
export class Fetcher {
  /** In the order of their last use. */
  private readonly cache = new Map<string, { value: unknown; atMs: number }>();
  /** The fetches of the last minute, which requests for the same thing share. */
  private recent: { id: string; atMs: number; chargedTo: string | undefined; result: Promise<unknown> }[] = [];

  constructor(private readonly transport: Transport) {}

  async get<Value>(wanted: Wanted<Value>, nowMs: number): Promise<Value | Fault> {
    const id = wanted.json === undefined ? wanted.url : hash('sha256', wanted.url + wanted.json);
    // The clock may have stepped back.
    const isWithin = (ms: number, { atMs }: { atMs: number }): boolean => Math.abs(nowMs - atMs) < ms;
    const cached = this.cache.get(id);
    if (cached) this.remember(id, cached);
    if (cached && isWithin(KEY_CACHE_MS, cached) && (wanted.isEnough?.(cached.value as Value) ?? true))
      return cached.value as Value;

    this.recent = this.recent.filter((each) => isWithin(MINUTE_MS, each));
    const shared = this.recent.findLast((each) => each.id === id && isWithin(COOLDOWN_MS, each));
    if (shared) return shared.result as Promise<Value | Fault>;
    const chargedTo = cached ? undefined : wanted.askedBy;
    if (chargedTo !== undefined && !this.hasRationFor(chargedTo)) return TOO_MANY;

    const result = this.download(wanted);
    this.recent.push({ id, atMs: nowMs, chargedTo, result });
    const value = await result;
    // A key that the vendor has withdrawn is read as a fault too, and is asked for again like any unknown one.
    if (!(value instanceof Fault)) this.remember(id, { value, atMs: nowMs });
    return value;
  }

  private hasRationFor(address: string): boolean {
    const charged = this.recent.flatMap(({ chargedTo }) => chargedTo ?? []);
    return charged.length < (charged.includes(address) ? NEW_FETCHES_A_MINUTE : MAX_NEW_FETCHES_A_MINUTE);
  }

  private remember(id: string, entry: { value: unknown; atMs: number }): void {
    this.cache.delete(id);
    this.cache.set(id, entry);
    if (this.cache.size > MAX_CACHED_KEYS) this.cache.delete(this.cache.keys().next().value!);
  }

  private async download<Value>({ url, json, read }: Wanted<Value>): Promise<Value | Fault> {
    const failed = (why: string): Fault => new Fault('key_unavailable', `${new URL(url).host} ${why}`);
    const chunks: Uint8Array[] = [];
    try {
      const { status, body } = await this.transport(url, {
        method: json === undefined ? 'GET' : 'POST',
        headers: json === undefined ? {} : { 'content-type': 'application/json' },
        body: json,
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      let bytes = 0;
      for await (const chunk of body ?? []) {
        if ((bytes += chunk.length) > MAX_ANSWER_BYTES)
          return failed(`answered with more than ${MAX_ANSWER_BYTES} bytes`);
        chunks.push(chunk);
      }
      if (status !== 200) return failed(`answered ${status}`);
    } catch {
      return failed('could not be reached in time, or redirected');
    }
    try {
      return read(Buffer.concat(chunks).toString());
    } catch {
      return failed('answered with something that is not a key');
    }
  }
}
