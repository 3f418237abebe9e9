import type { ClaimedRun } from '#libs/api';
import type { Ending, RunHandler } from '#libs/client';
import { SECOND_MS } from '#libs/model';
import { pause } from '#libs/runtime';
import { type Destination, NOTHING_LISTENS, type Outcome, Poster, send } from '#libs/targets/attempts';
import { note, print, safe } from '../shared/output.js';
import { runLine } from './lines.js';

async function attempt(
  poster: Poster,
  destination: Destination,
  run: ClaimedRun,
  dropped: AbortSignal,
): Promise<Outcome> {
  const message = { body: Buffer.from(run.body_b64, 'base64'), headers: run.headers, query: run.query ?? undefined };
  const { outcome, abort } = send(poster, destination, {
    runId: run.run_id,
    attempt: run.attempt,
    evidence: run,
    message,
  });
  const stop = (): void => abort('stopped');
  dropped.addEventListener('abort', stop);
  return outcome.finally(() => dropped.removeEventListener('abort', stop));
}

/** Sends each run as an HTTP target gets it. It waits while nothing listens, as when a development server restarts. */
export function forwardingHandler(destination: Destination): RunHandler {
  // The URL is the user's own choice on their own machine, so any address is allowed, and no proxy is used.
  const poster = new Poster({ keepAlive: false });
  return async (run, dropped): Promise<Ending> => {
    for (let tries = 0; !dropped.aborted; tries++) {
      const startedAtMs = performance.now();
      const { verdict, httpStatus, error, reply = '' } = await attempt(poster, destination, run, dropped);
      if (dropped.aborted) break;
      if (error !== NOTHING_LISTENS) {
        const how = [httpStatus && `HTTP ${httpStatus}`, error].filter(Boolean).join(', ');
        const location = httpStatus && error ? ` (${reply.toString().split('\n', 1).join()})` : '';
        print(runLine(run, how + location, startedAtMs));
        return {
          status: verdict === 'succeeded' ? 'succeeded' : 'failed',
          detail: `${how}\n${reply.toString()}`.trimEnd(),
        };
      }
      if (tries === 0) note(`Nothing listens at ${safe(destination.url.href)}. Events wait until something does.`);
      await pause(SECOND_MS / 2, dropped);
    }
    return { status: 'failed' };
  };
}
