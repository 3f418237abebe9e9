import { once } from 'node:events';
import { connect, type NetConnectOpts } from 'node:net';

/** What PostgreSQL answers with one byte, before any sign-in: a length, and the code of an SSLRequest. */
const SSL_REQUEST = Buffer.from('0000000804d2162f', 'hex');

/**
 * Sends a request on a new connection, and gives the match of `answer`, or null if the signal aborts first. It speaks the
 * servers' protocols itself, so that a supervisor which otherwise only waits need not load their clients.
 */
async function exchange(
  address: NetConnectOpts,
  request: string | Buffer,
  answer: RegExp,
  signal: AbortSignal,
): Promise<RegExpExecArray | null> {
  const socket = connect(address).setEncoding('latin1');
  // Given to `connect`, the signal would keep a listener for every socket.
  const giveUp = (): void => void socket.destroy(new Error('no answer'));
  signal.addEventListener('abort', giveUp);
  try {
    await once(socket, 'connect');
    socket.write(request);
    let received = '';
    for await (const text of socket) {
      const match = answer.exec((received += text as string));
      if (match) return match;
    }
    return null;
  } catch {
    return null;
  } finally {
    signal.removeEventListener('abort', giveUp);
    socket.destroy();
  }
}

/** True also while it recovers from a crash, or has no connection to spare: a restart would help with neither. */
export function postgresAnswers(address: NetConnectOpts, signal: AbortSignal): Promise<boolean> {
  return exchange(address, SSL_REQUEST, /^[NS]/, signal).then(Boolean);
}

/** Lists the streams, which takes each one's lock. A server with a stream that hangs still answers pings. */
export function jetStreamAnswers(
  port: number,
  { user, password }: { user: string; password: string },
  signal: AbortSignal,
): Promise<boolean> {
  const lines = [
    `CONNECT ${JSON.stringify({ user, pass: password, verbose: false })}`,
    'SUB _INBOX.supervisor 1',
    'PUB $JS.API.STREAM.LIST _INBOX.supervisor 0\r\n',
  ];
  return exchange({ host: '127.0.0.1', port }, `${lines.join('\r\n')}\r\n`, /"streams":\[/, signal).then(Boolean);
}

/** From the greeting that nats-server sends before any sign-in. Of a cluster's URLs, the first is asked. */
export async function natsVersionAt(urls: string, signal: AbortSignal): Promise<string | undefined> {
  const url = URL.parse(urls.split(',')[0]!);
  if (!url) return undefined;
  const address = { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || 4222) };
  return (await exchange(address, '', /^INFO .*"version":"(\d[\w.-]*)"/, signal))?.[1];
}
