import type { Evidence } from '#libs/model';

/** A stored event, as far as a transform sees it. */
export interface TransformInput {
  evidence: Pick<
    Evidence,
    'evidence_id' | 'delivery_id' | 'event_type' | 'received_at' | 'routine_id' | 'signature_profile'
  >;
  body: Uint8Array;
  /** `content-type` and the kept headers. */
  headers: Readonly<Record<string, string>>;
  query: string | undefined;
}

/** What goes to the target in place of the event. */
export interface Transformed {
  body: string;
  /** The event's, with the transform's over them. The names are in lower case. */
  headers: Record<string, string>;
  /** Added to the target's path. It starts with a slash. */
  path: string | undefined;
  /** Without its `?`. The sender's, unless the transform gave one. */
  query: string | undefined;
}

export interface TransformFailure {
  status: 'failed';
  /** It may quote the event. */
  message: string;
  line?: number;
}

export type TransformResult = (
  { status: 'transformed'; value: Transformed } | { status: 'cancelled' } | TransformFailure
) & {
  /** What `console.log` got. */
  logs?: string[];
};

/** Runs of one transform, as they are sent to a thread. */
export interface Batch {
  /** Batches with different keys never share a sandbox. */
  key: string;
  code: string;
  /** Null only loads the code, and has the result `cancelled` if that works. */
  inputs: (TransformInput | null)[];
  timeMs: number;
  memoryBytes: number;
}

export interface BatchResult {
  /** For the first inputs. The others were not reached in this turn. */
  results: TransformResult[];
  /** The input after those was stopped for taking too long. */
  timedOut: boolean;
}

export function failure(message: string, line?: number): TransformFailure {
  return { status: 'failed', message, line };
}

export function describeFailure({ message, line }: TransformFailure): string {
  return line === undefined ? message : `line ${line}: ${message}`;
}
