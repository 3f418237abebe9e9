import type { Evidence, EvidenceId, Receipt, RunId, RunStatus } from '#libs/model';
import type { Erasure } from '../documents/erasure.js';
import type { Backfill, BodySearch, Claim, Outcome, Outcomes, RunSelection } from '../documents/runs.js';
import type { TransformTrial } from '../documents/transform.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

export interface ClaimedRun {
  run_id: RunId;
  /** Proves that the run is this worker's. */
  lease: string;
  lease_expires_at: string;
  /** From 1. */
  attempt: number;
  routine_id: string;
  /** The routine's instruction, then the event, marked as external data. Absent only if the claim declined it. */
  prompt?: string;
  /** `content-type` and the vendor's event headers. */
  headers: Record<string, string>;
  /** The sender's query without its `?`, less any parameter that carries a credential. */
  query: string | null;
  /** The bytes that arrived, or the body that the routine's transform made of them. */
  body_b64: string;
  evidence_id: EvidenceId;
  delivery_id: string | null;
  event_type: string | null;
  received_at: string;
  replay_of: RunId | null;
}

/** What an attempt sent. A sealed header's value, and a secret URL's path and query, read `[sealed]`. */
export interface SentRequest {
  /** Null for a worker, as is `url`. */
  method: string | null;
  url: string | null;
  headers: Record<string, string>;
  /** Its first 32 KiB, as text. */
  body: string;
  body_bytes: number;
  /** False if `body` is cut short, or the bytes were not text. */
  whole: boolean;
  /** It was not recorded. This is the event as it would go to the routine's present target, before signing. */
  rebuilt?: true;
}

export interface TriedTransform {
  /** The transform returned null, so there is no body. */
  cancelled: boolean;
  body: string | null;
  headers: Record<string, string>;
  path: string | null;
  query: string | null;
  /** What `console.log` got. */
  logs: string[];
}

export interface Attempt {
  attempt: number;
  started_at: string;
  duration_ms: number;
  /** `expired`: its worker or replica went silent. `cancelled`: the transform returned null. */
  status: 'succeeded' | 'failed' | 'expired' | 'cancelled';
  /** What an HTTP target answered. */
  http_status: number | null;
  /** Why there was no answer, in Hookwell's words. */
  error: string | null;
  /** The start of the target's reply, or the worker's `detail`: `[masked]` where the source's `mask` applies. Null without the permission `body.read`. */
  reply: string | null;
  /**
   * Recorded for each attempt of a transformed run. Without a transform or a format, it is rebuilt for the last attempt
   * at an HTTP target, if that failed. Otherwise null, as it is without the permission `body.read`.
   */
  sent: SentRequest | null;
}

/** A run is its receipt as dispatch has it now, with what only dispatch knows. */
export interface Run extends Omit<Receipt, 'replay_of'> {
  replay_of: RunId | null;
  /** When a run that is `retrying` is due. */
  next_attempt_at: string | null;
  /** The latest 50 attempts that have ended, oldest first. */
  history: Attempt[];
}

export interface RunState {
  run_id: string;
  run_status: RunStatus;
}

export interface Counted {
  count: number;
  /** Null unless the request ran out of time. Then send it again with this as `cursor`, and add the counts. */
  next_cursor: string | null;
}

/** An event whose body has the text, and what became of it. */
export type BodyMatch = Evidence & {
  /** The text with a little of what surrounds it. */
  excerpt: string;
  receipts: Receipt[];
};

interface InRun extends InWorkspace {
  run_id: string;
}

export interface RunOperations {
  claimRuns: { params: InWorkspace; body: Claim; answer: { runs: ClaimedRun[] } };
  reportOutcome: { params: InRun; body: Outcome; answer: RunState };
  /** `lost` has the ids of the runs whose lease was lost. */
  reportOutcomes: { params: InWorkspace; body: Outcomes; answer: { runs: RunState[]; lost: string[] } };
  readRun: { params: InRun; answer: Run };
  retryRuns: { params: InWorkspace; body: RunSelection; answer: Counted };
  cancelRuns: { params: InWorkspace; body: RunSelection; answer: Counted };
  replayRuns: { params: InWorkspace; body: RunSelection; answer: Counted };
  backfillRuns: { params: InWorkspace; body: Backfill; answer: Counted };
  /** The answer is the body's own bytes, not JSON: use `ApiClient.fetch`. */
  readBody: { params: InWorkspace & { evidence_id: string }; answer: unknown };
  /** As `readBody`. The whole URL comes from a RUNS message. */
  readBodyByReference: { params: InWorkspace & { evidence_id: string; token: string }; answer: unknown };
  /** `json` is JSON text, which keeps a big integer's digits. It is null for a body that is only bytes. */
  readBodyData: {
    params: InWorkspace & { evidence_id: string };
    answer: { json: string | null; headers: Record<string, string>; query: string | null };
  };
  /** A transform that fails gives 400, with `line` and `logs` beside `detail`. */
  tryTransform: { params: InWorkspace; body: TransformTrial; answer: TriedTransform };
  /** `unfinished`: a service or the broker was slow or down. The erasure is stored, and completes by itself. */
  eraseBodies: { params: InWorkspace; body: Erasure; answer: Counted & { unfinished?: true } };
  /** A page may be short or empty and still have a `next_cursor`. */
  searchBodies: { params: InWorkspace; body: BodySearch; answer: { matches: BodyMatch[]; next_cursor: string | null } };
}

const RUNS = `${WORKSPACE}/runs`;
const WORK = { method: 'POST', listener: 'runs', access: 'run.work', quiet: true } as const;
const RETRY = { method: 'POST', listener: 'runs', access: 'run.retry' } as const;
const MANAGE = { method: 'POST', listener: 'runs', access: 'run.manage' } as const;
const READ = { ...MANAGE, access: 'body.read' } as const;

export const runRoutes = {
  claimRuns: { ...WORK, path: `${RUNS}/claim`, summary: 'Take runs under a lease, waiting for one if asked' },
  reportOutcome: { ...WORK, path: `${RUNS}/:run_id/outcome`, summary: 'Renew a lease, or end a run' },
  reportOutcomes: { ...WORK, path: `${RUNS}/outcomes`, summary: 'Renew or end many runs at once' },
  readRun: {
    method: 'GET',
    listener: 'runs',
    path: `${RUNS}/:run_id`,
    access: 'workspace.read',
    summary: 'Read a run with its attempts',
  },
  retryRuns: {
    idempotent: true,
    ...RETRY,
    path: `${RUNS}/retry`,
    summary: 'Try failed, cancelled or retrying runs now, under their ids',
  },
  cancelRuns: { idempotent: true, ...MANAGE, path: `${RUNS}/cancel`, summary: 'Cancel runs that have not ended' },
  replayRuns: { idempotent: true, ...RETRY, path: `${RUNS}/replay`, summary: 'Make new runs of the same events' },
  backfillRuns: {
    idempotent: true,
    ...MANAGE,
    path: `${RUNS}/backfill`,
    summary: 'Make runs for stored events that match a routine now',
  },
  readBody: {
    ...READ,
    method: 'GET',
    path: `${WORKSPACE}/bodies/:evidence_id`,
    summary:
      'Download a body as application/octet-stream; X-Hookwell-Content-Type and Hookwell-Query have the type and the query that it came with',
  },
  readBodyByReference: {
    method: 'GET',
    listener: 'runs',
    path: `${WORKSPACE}/bodies/:evidence_id/reference/:token`,
    access: 'public',
    summary: "Download the body that a RUNS message's ce-dataref names; the URL is its own credential",
  },
  readBodyData: {
    ...READ,
    method: 'GET',
    path: `${WORKSPACE}/bodies/:evidence_id/data`,
    summary: 'Read what filters see of a body',
  },
  tryTransform: {
    ...MANAGE,
    path: `${WORKSPACE}/transforms/try`,
    summary: 'Run a transform on a stored event, sending and saving nothing',
  },
  eraseBodies: {
    idempotent: true,
    ...MANAGE,
    access: 'body.erase',
    path: `${WORKSPACE}/bodies/erase`,
    summary: 'Erase bodies for good, by id or by a text that they mention; an erased body is then 410',
  },
  searchBodies: {
    ...READ,
    path: `${WORKSPACE}/bodies/search`,
    summary: 'Find the events that mention a text, newest first',
  },
} as const satisfies RoutesOf<RunOperations>;
