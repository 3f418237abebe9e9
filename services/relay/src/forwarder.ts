import type { IncomingMessage, ServerResponse } from 'node:http';
import { splitTarget } from '#libs/relay-protocol';
import {
  abandonBody,
  type Logger,
  RateLimiter,
  readBody,
  RequestHandler,
  senderOf,
  sendReply,
  type Settings,
  SpooledBody,
} from '#libs/runtime';
import type { Reply } from '#libs/model';
import type { Accounts } from './accounts.js';
import { BUSY, NO_GATEWAY, NOT_A_ROUTE, TOO_MANY } from './answers.js';

const NO_BODY = Buffer.alloc(0);

/** Longer than any real route, and short enough to keep as a key. */
const MAX_ROUTE_LENGTH = 512;

/** Carries senders' requests to their account's gateway, and its answers back. */
export class Forwarder extends RequestHandler {
  private readonly limiter: RateLimiter | undefined;

  constructor(
    private readonly accounts: Accounts,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    super();
    this.limiter = RateLimiter.ofSetting(settings.rateLimit);
  }

  serves(): boolean {
    return true;
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    const answer = (reply: Reply | undefined): void => {
      abandonBody(request);
      if (reply) sendReply(response, reply);
    };
    this.forward(request).then(answer, (err: unknown) => {
      this.logger.error({ err }, 'a request could not be forwarded');
      answer(BUSY);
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
    if (this.limiter && !this.limiter.take(`${account.name} ${sender} ${route}`, performance.now())) return TOO_MANY;
    const { maxBodyBytes } = account;
    if (maxBodyBytes === 0) return NO_GATEWAY;

    const spooling = { sender: `${account.name} ${sender}`, always: account.isBackedUp };
    const body = await readBody(request, maxBodyBytes, spooling);
    if (body === 'aborted') return undefined;
    if (body === 'no_room') return BUSY;
    const link = account.choose();
    const head = { method, target, headers, sender };
    if (link && body !== 'too_large' && body.length <= link.maxBodyBytes) return link.forward(head, body);
    if (body instanceof SpooledBody) body.close();
    if (!link) return NO_GATEWAY;
    // The head alone, declaring too much, has the gateway refuse and count it as it does a direct one.
    headers['content-length'] = String(link.maxBodyBytes + 1);
    return link.forward(head, NO_BODY);
  }
}
