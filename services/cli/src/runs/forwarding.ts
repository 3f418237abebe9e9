import { request } from 'undici';
import type { ClaimedRun } from '#libs/api';
import { SECOND_MS, SetupError } from '#libs/model';
import { pause } from '#libs/runtime';
import { forward } from '#libs/signatures';
import { note, print, safe } from '../shared/output.js';
import { runLine } from './lines.js';
import { type Ending, type Handler, within } from './worker.js';

const KEPT_REPLY_BYTES = 1900;

export interface Forwarding {
  url: string;
  timeoutS: number;
  signer?: Parameters<typeof forward>[1];
}

interface Result {
  ok: boolean;
  how: string;
  reply?: string;
}

async function post({ url, signer }: Forwarding, run: ClaimedRun, signal: AbortSignal): Promise<Result> {
  const { run_id: runId, attempt, delivery_id: deliveryId, event_type: eventType } = run;
  const event = {
    body: Buffer.from(run.body_b64, 'base64'),
    headers: run.headers,
    query: run.query,
    deliveryId,
    eventType,
  };
  const { url: to, headers, body } = forward({ url, runId, attempt, ...event }, signer);
  const answer = await request(to, { method: 'POST', headers, body, signal, reset: true, headersTimeout: 0 });
  let reply = Buffer.alloc(0);
  try {
    for await (const chunk of answer.body as AsyncIterable<Buffer>) {
      if ((reply = Buffer.concat([reply, chunk])).length >= KEPT_REPLY_BYTES) break;
    }
  } catch {
    // The status stands.
  }
  return {
    ok: answer.statusCode < 300,
    how: `HTTP ${answer.statusCode}`,
    reply: reply.toString('utf8', 0, KEPT_REPLY_BYTES),
  };
}

/** Undefined if nothing listens there, which is usual while a development server restarts. */
function attempt(forwarding: Forwarding, run: ClaimedRun, dropped: AbortSignal): Promise<Result | undefined> {
  return within(dropped, async (own) => {
    const timer = setTimeout(() => own.abort(), forwarding.timeoutS * SECOND_MS);
    try {
      return await post(forwarding, run, own.signal);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'ECONNREFUSED') return undefined;
      if (error instanceof SetupError) return { ok: false, how: message };
      return {
        ok: false,
        how: own.signal.aborted ? `no answer in ${forwarding.timeoutS} s` : `no answer (${code ?? message})`,
      };
    } finally {
      clearTimeout(timer);
    }
  });
}

export function forwardingHandler(forwarding: Forwarding): Handler {
  return async (run, dropped): Promise<Ending> => {
    for (let tries = 0; !dropped.aborted; tries++) {
      const startedAtMs = performance.now();
      const result = await attempt(forwarding, run, dropped);
      if (result && !dropped.aborted) {
        print(runLine(run, result.how, startedAtMs));
        return { status: result.ok ? 'succeeded' : 'failed', detail: `${result.how}\n${result.reply ?? ''}`.trimEnd() };
      }
      if (!result && tries === 0) note(`Nothing listens at ${safe(forwarding.url)}. Events wait until something does.`);
      await pause(SECOND_MS / 2, dropped);
    }
    return { status: 'failed' };
  };
}
