import { SECOND_MS } from '#libs/model';
import { prepareKey } from '#libs/signatures';
import { type Attempt, type Message, type OpenTarget, type Run, type Sent, unsent } from '../attempt.js';
import type { Opening } from '../opening.js';
import { digestOf } from './formats/digest.js';
import { pagerDutyEvent } from './formats/pagerduty.js';
import { slackMessage } from './formats/slack.js';
import { http } from './kind.js';
import { type Destination, send } from './request.js';
import { SEALED, sentTo } from './sent.js';
import type { FormatName, HttpTarget } from './types.js';

const FORMATS: Record<FormatName, (run: Run, opening: Opening) => object> = {
  slack: (run, { routineName }) => slackMessage(digestOf(run, routineName), run.runId),
  pagerduty: (run, { routineName, secrets }) =>
    pagerDutyEvent(digestOf(run, routineName), run, secrets.routing_key?.reveal() ?? ''),
};

function signerOf(target: HttpTarget, { signing, senders }: Opening): Destination['signer'] {
  const profile = http.signerOf?.(target, senders);
  if (!profile) return undefined;
  // A secret that is no key of this scheme stays text, for the signer to say what is wrong with it.
  const keys = signing.map(({ secret }) => prepareKey(profile, secret.reveal()) ?? secret.reveal());
  return {
    profile,
    asVendor: target.sign_as !== null,
    keys: () => keys.filter((_, index) => (signing[index]!.notAfterMs ?? Infinity) > Date.now()),
  };
}

/** What a reply must not repeat: the parts of a sealed URL that are long enough to be its secret, and a routing key. */
function hiddenTexts({ secrets }: Opening, url: URL): string[] {
  const parts = secrets.secret_url ? (url.pathname + url.search).split(/[/?&=]/) : [];
  const texts = [...parts.filter(({ length }) => length >= 8), secrets.routing_key?.reveal() ?? ''];
  return texts.filter(Boolean);
}

function without(secrets: readonly string[], bytes: Buffer): Buffer {
  if (!secrets.some((secret) => bytes.includes(secret))) return bytes;
  return Buffer.from(secrets.reduce((text, secret) => text.replaceAll(secret, SEALED), bytes.toString()));
}

/** Servers quote the request in their replies, as in "Cannot POST /path" or a redirect, and people read those. */
function withholding(texts: readonly string[], { outcome, abort }: Attempt): Attempt {
  return { abort, outcome: outcome.then((each) => ({ ...each, reply: each.reply && without(texts, each.reply) })) };
}

function recording({ outcome, abort }: Attempt, sent: Sent): Attempt {
  return { abort, outcome: outcome.then((each) => Object.assign(each, { sent })) };
}

function attemptOf(target: HttpTarget, opening: Opening): OpenTarget['attempt'] {
  const { secrets, poster } = opening;
  const destination: Destination = {
    url: new URL(target.url ?? secrets.secret_url!.reveal()),
    method: target.method,
    headers: JSON.parse(secrets.headers?.reveal() ?? '{}') as Record<string, string>,
    timeoutMs: target.timeout_s * SECOND_MS,
    signer: signerOf(target, opening),
  };
  if (target.sign_as && !destination.signer) return () => unsent('sign_as names a profile that this version lacks');
  const format = target.format && FORMATS[target.format];
  const hidden = hiddenTexts(opening, destination.url);
  const routingKeys = secrets.routing_key ? [secrets.routing_key.reveal()] : [];
  return (run) => {
    const formatted: Message | null = format && {
      body: Buffer.from(JSON.stringify(format(run, opening))),
      headers: { 'content-type': 'application/json' },
    };
    const message = formatted ?? run.transformed;
    let attempt = send(poster, destination, message ? { ...run, message } : run);
    if (message && attempt.request) {
      const { headers, body } = attempt.request;
      const shown = { ...message, headers, body: without(routingKeys, body) };
      attempt = recording(attempt, sentTo(target, shown));
    }
    return hidden.length > 0 ? withholding(hidden, attempt) : attempt;
  };
}

export function openHttp(target: HttpTarget, opening: Opening): OpenTarget {
  return {
    ratePerS: target.rate_per_s,
    retryDelaysS: target.own_retry_delays ? target.retry_delays_s : null,
    attempt: attemptOf(target, opening),
  };
}
