import { WebSocket } from 'ws';
import { MAX_BODY_BYTES, type Secret } from '#libs/model';
import { ACCOUNT_HEADER, LINK_PATH, MAX_BODY_HEADER, MAX_HEAD_BYTES, Wire } from '#libs/relay-protocol';

const SIGN_IN_TIMEOUT_MS = 5000;

const REFUSALS: Record<number, string> = {
  401: 'the relay has no account with the token in HOOKWELL_RELAY_TOKEN',
  429: 'the account has too many gateways signed in',
};

export interface Dialling {
  url: string;
  token: Secret;
  signal: AbortSignal;
  receive(frame: Buffer, wire: Wire): void;
}

/** Signs in. A redirect is not followed, so the token goes nowhere but to `url`. */
export function dial(dialling: Dialling): Promise<{ account: string; wire: Wire }> {
  const { url, token, signal } = dialling;
  const webSocket = new WebSocket(url + LINK_PATH, {
    headers: { authorization: `Bearer ${token.reveal()}`, [MAX_BODY_HEADER]: String(MAX_BODY_BYTES) },
    handshakeTimeout: SIGN_IN_TIMEOUT_MS,
    maxPayload: MAX_HEAD_BYTES + MAX_BODY_BYTES,
    perMessageDeflate: false,
  });
  const giveUp = (): void => webSocket.terminate();
  signal.addEventListener('abort', giveUp);
  return new Promise<{ account: string; wire: Wire }>((resolve, reject) => {
    const refuse = (status = 0): void => {
      const advice = 'check that the relay runs there, and that its proxy passes WebSockets on';
      reject(new Error(REFUSALS[status] ?? `HOOKWELL_RELAY_URL answered ${status}; ${advice}`));
      giveUp();
    };
    webSocket.on('error', reject);
    webSocket.once('unexpected-response', (_request, { statusCode }) => refuse(statusCode));
    webSocket.once('upgrade', ({ headers, socket, statusCode }) => {
      const account = headers[ACCOUNT_HEADER];
      if (typeof account !== 'string') return refuse(statusCode);
      // In the event itself: the first request can come before a promise would settle.
      webSocket.once('open', () => {
        const wire: Wire = new Wire(webSocket, socket, (frame) => dialling.receive(frame, wire));
        resolve({ account, wire });
      });
    });
  }).finally(() => signal.removeEventListener('abort', giveUp));
}
