import type { ClaimedRun } from '../../../api/src/index.js';
import type { ApiClient } from '../client.js';
import { type ConsumerOptions, type Handle, messageOf, settingsOf } from '../consumer.js';
import { NO_TYPE, WebhookEvent, type WebhookHandler } from '../event.js';
import { clientFromEnv } from '../from-env.js';
import { type RunHandler, USUAL_LEASE_S, Worker } from './worker.js';

export interface WorkOptions extends ConsumerOptions {
  /** Whose runs to take. Without this or `owner`, those of every routine with a `pull` target. */
  routineId?: string;
  owner?: { type: 'agent' | 'channel'; id: string };
  /** The default is `clientFromEnv()`. */
  client?: ApiClient;
  /** How long a run stays with this worker if it goes silent. The default is 30. */
  leaseS?: number;
  /** Gives each event its `prompt`. */
  prompt?: boolean;
}

/** `prompt` is the routine's instruction and the event, for an agent. */
export type ClaimedEvent = WebhookEvent & { readonly prompt?: string };

export interface WorkerHandle extends Handle {
  /** Resolves after `stop()`. It rejects when the server refuses the worker, as for a revoked token. */
  readonly done: Promise<void>;
}

function eventOf(run: ClaimedRun, signal: AbortSignal): ClaimedEvent {
  const event = new WebhookEvent({
    id: run.run_id,
    type: run.event_type || NO_TYPE,
    headers: Object.fromEntries(Object.entries(run.headers).map(([name, value]) => [name.toLowerCase(), value])),
    body: Buffer.from(run.body_b64, 'base64'),
    query: run.query ?? '',
    routineId: run.routine_id,
    receivedAt: run.received_at,
    attempt: run.attempt,
    signal,
  });
  return Object.assign(event, { prompt: run.prompt });
}

/**
 * Claims the runs of routines with a `pull` target. A run succeeds when the handler returns, and fails when it throws.
 * A text that it returns, or the error's message, is kept as the attempt's reply.
 */
export function work(handler: WebhookHandler<ClaimedEvent>, options: WorkOptions = {}): WorkerHandle {
  const settings = settingsOf(handler, options);
  const { routineId, owner, client = clientFromEnv(), leaseS = USUAL_LEASE_S, prompt = false } = options;
  const handle: RunHandler = async (run, dropped) => {
    try {
      const reply = await handler(eventOf(run, dropped));
      return { status: 'succeeded', detail: typeof reply === 'string' ? reply : undefined };
    } catch (error) {
      if (!dropped.aborted) settings.log(`${run.run_id} failed.`, error);
      return { status: 'failed', detail: messageOf(error) };
    }
  };
  const stopping = new AbortController();
  const claim = { routine_id: routineId, owner, lease_s: leaseS, prompt };
  const done = new Worker(client, claim, handle, settings).run(stopping.signal);
  return {
    done,
    async stop() {
      stopping.abort();
      await done.catch(() => undefined);
    },
  };
}
