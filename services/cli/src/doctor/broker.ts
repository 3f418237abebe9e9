import { isAtLeast, MAINTAINED_NATS, natsVersionAt } from '../servers/index.js';
import type { Finding } from './findings.js';

const TIMEOUT_MS = 2000;

/** Says nothing of a broker that does not greet this machine. If it is down, the listeners report that. */
export async function* checkBroker(natsUrl: string): AsyncGenerator<Finding> {
  const version = await natsVersionAt(natsUrl, AbortSignal.timeout(TIMEOUT_MS));
  if (!version) return;
  const name = 'Broker';
  if (isAtLeast(version, MAINTAINED_NATS)) return yield { severity: 'ok', name, detail: `nats-server ${version}` };
  yield {
    severity: 'warning',
    name,
    detail: `nats-server ${version} works, but no longer gets fixes.`,
    advice: `Install ${MAINTAINED_NATS} or later from https://nats.io/download. "up" takes it from the PATH at its next start.`,
  };
}
