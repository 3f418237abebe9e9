import type { IncomingMessage, ServerResponse } from 'node:http';
import { splitTarget } from '#libs/relay-protocol';
import { abandonBody, RateLimiter, readBody, RequestHandler, senderOf, sendReply, type Settings } from '#libs/runtime';
import type { Reply } from '#libs/model';
import type { Account, Accounts } from './accounts.js';
import { BUSY, NO_GATEWAY, NOT_A_ROUTE, TOO_MANY } from './answers.js';

const BURST_SECONDS = 10;
const NO_BODY = Buffer.alloc(0);

/** Longer than any real route, and short enough to keep as a key. */
const MAX_ROUTE_LENGTH = 512;

/** Carries senders' requests to their account's gateway, and its answers back. */
export class Forwarder extends RequestHandler {
  private readonly limiter: RateLimiter;

  constructor(
    private readonly accounts: Accounts,
    private readonly settings: Settings,
  ) {
    super();
    this.limiter = new RateLimiter(settings.rateLimit, settings.rateLimit * BURST_SECONDS);
  }

  serves(): boolean {
    return true;
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    void this.forward(request).then((reply) => {
      abandonBody(request);
      if (reply) sendReply(response, reply);
    });
  }

  /** Gives no reply if the sender has gone. */
  private async forward(request: IncomingMessage): Promise<Reply | undefined> {
    const { method = '', url = '', headers } = request;
    const named = splitTarget(url);
    if (!named) return NOT_A_ROUTE;
    const { target, route } = named;
    const account = this.accounts.byName.get(named.account);
    if (!account || route.length > MAX_ROUTE_LENGTH) return NO_GATEWAY;
    const sender = senderOf(request, this.settings.trustedProxies);
    if (!this.limiter.take(`${account.name} ${sender} ${route}`, performance.now())) return TOO_MANY;
    const { maxBodyBytes } = account;
    if (maxBodyBytes === 0) return NO_GATEWAY;

    const body = await this.read(request, account, sender, maxBodyBytes);
    if (body === 'aborted') return undefined;
    if (body === 'no_room') return BUSY;
    const link = account.choose();
    if (!link) return NO_GATEWAY;
    const fits = body !== 'too_large' && body.length <= link.maxBodyBytes;
    // The head alone, declaring too much, has the gateway refuse and count it as it does a direct one.
    if (!fits) headers['content-length'] = String(link.maxBodyBytes + 1);
    return link.forward({ method, target, headers, sender }, fits ? body : NO_BODY);
  }

  private async read(
    request: IncomingMessage,
    account: Account,
    sender: string,
    maxBytes: number,
  ): Promise<Buffer | 'too_large' | 'aborted' | 'no_room'> {
    let held = 0;
    const body = await readBody(request, maxBytes, (bytes) => {
      held += bytes;
      return account.hold(sender, bytes);
    });
    account.hold(sender, -held);
    return body;
  }
}
