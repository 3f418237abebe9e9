import { type IncomingMessage, STATUS_CODES } from 'node:http';
import { WebSocketServer } from 'ws';
import { ACCOUNT_HEADER, MAX_BODY_HEADER, MAX_HEAD_BYTES } from '#libs/relay-protocol';
import { type Logger, senderOf, SETTINGS, type Settings } from '#libs/runtime';
import type { Accounts } from './accounts.js';
import { Link } from './link.js';

const MAX_LINKS_AN_ACCOUNT = 64;

/** A handshake's answer may repeat the whole of its request. */
const MAX_ANSWER_BYTES = MAX_HEAD_BYTES + 2 ** 20;

function turnAway({ socket }: IncomingMessage, status: number): void {
  socket.on('error', () => undefined);
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`;
  socket.end(head, () => socket.destroy());
}

/** Where gateways sign in. */
export class Entrance {
  private readonly server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_ANSWER_BYTES,
  });

  constructor(
    private readonly accounts: Accounts,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    this.server.on('headers', (headers, request) => {
      headers.push(`${ACCOUNT_HEADER}: ${accounts.signIn(request.headers.authorization)?.name}`);
    });
  }

  close(): void {
    this.server.close();
    for (const { links } of this.accounts.byName.values()) links.forEach((link) => link.retire());
  }

  admit(request: IncomingMessage, head: Buffer): void {
    const account = this.accounts.signIn(request.headers.authorization);
    const maxBodyBytes = SETTINGS.maxBodyBytes.format.read(String(request.headers[MAX_BODY_HEADER]));
    if (!account) return turnAway(request, 401);
    if (!maxBodyBytes) return turnAway(request, 400);
    if (account.links.size >= MAX_LINKS_AN_ACCOUNT) return turnAway(request, 429);
    const line = { account: account.name, address: senderOf(request, this.settings.trustedProxies) };
    this.server.handleUpgrade(request, request.socket, head, (webSocket) => {
      const link = new Link(webSocket, request.socket, maxBodyBytes);
      account.links.add(link);
      this.logger.info(line, 'a gateway signed in');
      void link.wire.closed.then((reason) => {
        account.links.delete(link);
        this.logger.info({ ...line, reason }, 'a gateway left');
      });
    });
  }
}
