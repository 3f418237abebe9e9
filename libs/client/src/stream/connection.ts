import type { ConnectionOptions, NatsConnection, NatsError } from 'nats';
import { connect } from '../../../dial/src/index.js';
import { SECOND_MS } from '../../../model/src/index.js';
import { messageOf } from '../consumer.js';
import { requireVariables, variableOf, type Variables } from '../variables.js';

export const STREAM = 'HOOKWELL_RUNS';

const ADVICE = '"hookwell subscribers add NAME" prints the variables.';

/** With one server, there is nothing to gain by giving up on it early, and a slow link may delay its answer to a ping. */
const PATIENT = { pingInterval: 5 * SECOND_MS, timeout: 5 * SECOND_MS };

/** Leaves a frozen node within 4 s. The client may dial the same node first, which costs the `timeout` once. */
const FAILING_OVER = { pingInterval: SECOND_MS, maxPingOut: 3, timeout: 1.5 * SECOND_MS };

export interface Link {
  nats: NatsConnection;
  consumer: string;
  inboxPrefix: string;
}

function serverOf(text: string): URL {
  const url = URL.parse(text.includes('://') ? text.trim() : `nats://${text.trim()}`);
  if (!url?.host) throw new Error(`NATS_URL is not a URL. ${ADVICE}`);
  if (url.hostname === 'HOST') throw new Error("Put your broker's address in place of HOST in NATS_URL.");
  return url;
}

/** Signs in as the subscriber. Once connected, it never gives up. */
export async function connectSubscriber(env: Variables, more: ConnectionOptions = {}): Promise<Link> {
  const given = requireVariables(env, ['NATS_URL', 'NATS_INBOX_PREFIX', 'NATS_CONSUMER'], ADVICE);
  if (!/^[\w-]+$/.test(given.NATS_CONSUMER)) throw new Error(`NATS_CONSUMER is not a consumer's name. ${ADVICE}`);
  const urls = given.NATS_URL.split(',').map(serverOf);
  const [{ username, password, protocol }] = urls as [URL];
  const servers = urls.map(({ host }) => host);
  const nats = await connect({
    servers,
    user: variableOf(env, 'NATS_USER') ?? (decodeURIComponent(username) || undefined),
    pass: variableOf(env, 'NATS_PASSWORD') ?? (decodeURIComponent(password) || undefined),
    inboxPrefix: given.NATS_INBOX_PREFIX,
    ...(protocol === 'tls:' && { tls: {} }),
    maxReconnectAttempts: -1,
    reconnectTimeWait: SECOND_MS / 2,
    // A broker that has just started may learn of its subscribers a moment later.
    ignoreAuthErrorAbort: true,
    ...(servers.length > 1 ? FAILING_OVER : PATIENT),
    ...more,
  }).catch((cause: NatsError) => {
    const message =
      cause.code === 'AUTHORIZATION_VIOLATION'
        ? 'The broker does not accept NATS_USER and NATS_PASSWORD. Does "hookwell subscribers" list the subscriber?'
        : `No connection to the broker at ${servers.join(', ')} (${messageOf(cause)}). Is Hookwell running?`;
    throw new Error(message, { cause });
  });
  return { nats, consumer: given.NATS_CONSUMER, inboxPrefix: given.NATS_INBOX_PREFIX };
}

/**
 * How long a message may go unanswered before it comes again. Undefined while Hookwell has yet to make the consumer.
 * It throws if the consumer or the inbox is not this user's.
 */
export async function readAckWaitMs({ nats, consumer }: Link): Promise<number | undefined> {
  // On an inbox of its own, so that a refusal of the inbox is an error and not a silence.
  const options = { timeout: 2 * SECOND_MS, noMux: true };
  try {
    const answer = await nats.request(`$JS.API.CONSUMER.INFO.${STREAM}.${consumer}`, '', options);
    const { config } = answer.json<{ config?: { ack_wait: number } }>();
    return config && config.ack_wait / 1e6;
  } catch (cause) {
    const { code, permissionContext } = cause as NatsError;
    if (code !== 'PERMISSIONS_VIOLATION') return undefined;
    const name = permissionContext?.operation === 'publish' ? 'NATS_CONSUMER' : 'NATS_INBOX_PREFIX';
    throw new Error(`${name} is not this subscriber's. ${ADVICE}`, { cause });
  }
}
