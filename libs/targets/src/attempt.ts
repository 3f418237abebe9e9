import type { Evidence } from '#libs/model';

/** How much of a target's reply is kept with the attempt. */
export const KEPT_REPLY_BYTES = 2048;

/** What a run carries to its target. */
export interface Message {
  body: Buffer;
  /** `content-type`, and the vendor's event headers. */
  headers: Readonly<Record<string, string>>;
  /** The sender's query, without its `?`. */
  query?: string | undefined;
  /** Added to the target's own path. It starts with a slash. */
  path?: string | undefined;
}

/** What a target or a worker was given, without sealed values. A worker has no method or URL. */
export interface Sent {
  method: string | null;
  url: string | null;
  headers: Readonly<Record<string, string>>;
  body: Buffer;
}

export interface Run {
  runId: string;
  /** Counts from 1. */
  attempt: number;
  evidence: Evidence;
  /** The event as it arrived. */
  message: Message;
  /** What the routine's transform made of it, which goes in its place. */
  transformed?: Message;
}

/**
 * - `rejected`: the target works, and did not take this run. A retry may succeed.
 * - `unavailable`: the target gave no answer, or one that may be about every run.
 * - `permanent`: no retry can succeed.
 * - `cancelled`, `unsendable`: the transform returned null, or failed. The target was not asked.
 */
export type Verdict = 'succeeded' | 'rejected' | 'unavailable' | 'permanent' | 'cancelled' | 'unsendable';

export interface Outcome {
  verdict: Verdict;
  httpStatus?: number;
  /** How long the target asked to be left alone. */
  retryAfterMs?: number;
  /** The target's own words. They may quote the body, so they are stored encrypted. */
  reply?: Buffer;
  /** Hookwell's words. They are logged, so they never quote the target. */
  error?: string;
  /** Only for a transformed run. Any other can be rebuilt from its event. */
  sent?: Sent;
}

export interface Attempt {
  /** Never rejects. */
  outcome: Promise<Outcome>;
  abort: (why: string) => void;
  /** The request as it was signed, if one was made. */
  request?: Pick<Message, 'headers' | 'body'>;
}

/** One routine's target, with its secrets opened. */
export interface OpenTarget {
  ratePerS: number | null;
  /** Null where the routine has none of its own. */
  retryDelaysS: readonly number[] | null;
  attempt(run: Run): Attempt;
}

/** An attempt that fails before anything is sent. */
export function unsent(error: string): Attempt {
  return { outcome: Promise.resolve({ verdict: 'unavailable', error }), abort: () => undefined };
}
