import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { SetupError } from '#libs/model';
import type { Settings } from '../settings/settings.js';
import { SETTINGS } from '../settings/table.js';
import { limitConnections } from './connections.js';
import { abandonBody, type RequestHandler, sendJson } from './requests.js';
import { type Upgrade, upgradingOnlyAt } from './upgrade.js';

export type ListenerName = 'gateway' | 'api' | 'runs' | 'relay' | 'metrics';

/** How long a stop waits for requests. A webhook gets longer, since its sender may never send it again. */
const DRAIN_MS = 5000;
const WEBHOOK_DRAIN_MS = 15_000;

/** For the same reason, a webhook that arrives while its service starts waits this long before it gets 503. */
const WEBHOOK_START_WAIT_MS = 5000;

/** During a stop, an unfinished request that sends nothing for this long is not waited for. */
const STALLED_MS = 2500;

/** Longer than the idle time-out of the usual proxies, so that they close first and no request meets a closing socket. */
const KEEP_ALIVE_MS = 75_000;

/** One port, with the health routes, shared by the services of this process that answer there. */
export class Listener {
  private readonly handlers: RequestHandler[] = [];
  private readonly server: Server;
  private takesWebhooks = false;
  private keepsAlive = true;
  /** For each request that waits for a handler, what ends its wait. */
  private readonly waiting = new Set<() => void>();
  private endStalled?: () => void;

  /** `unmetNeeds` names what the process's services are waiting for. */
  constructor(
    private readonly services: number,
    private readonly unmetNeeds: () => Promise<string[]>,
    upgrade?: Upgrade,
  ) {
    this.server = createServer(
      {
        keepAliveTimeout: KEEP_ALIVE_MS,
        headersTimeout: 10_000,
        // `limitConnections` ends a slow body sooner.
        requestTimeout: 600_000,
        connectionsCheckingInterval: 2000,
        IncomingMessage: upgrade && upgradingOnlyAt(upgrade.path),
      },
      (request, response) => this.route(request, response),
    );
    if (upgrade) this.server.on('upgrade', (request, _socket, head) => upgrade.accept(request, head));
  }

  async open(name: ListenerName, settings: Settings): Promise<void> {
    const key = `${name}Port` as const;
    this.takesWebhooks = name === 'gateway' || name === 'relay';
    this.endStalled = limitConnections(this.server, settings.maxConnections);
    try {
      await once(this.server.listen({ port: settings[key], host: settings.host, backlog: 4096 }), 'listening');
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      const problem = code === 'EADDRINUSE' ? 'is already in use' : `cannot be opened (${code})`;
      const advice = `Free it, or set ${SETTINGS[key].name} or ${SETTINGS.host.name}.`;
      throw new SetupError(`Port ${settings[key]} on ${settings.host} ${problem}. ${advice}`, { cause });
    }
  }

  mount(handler: RequestHandler): void {
    this.handlers.push(handler);
    if (handler.accepted) this.server.on('connection', handler.accepted.bind(handler));
    for (const resume of this.waiting) resume();
  }

  /** From now on each answer closes its connection, so that a proxy has none left to reuse when the port closes. */
  endKeepAlive(): void {
    this.keepsAlive = false;
  }

  /** Takes no new connection, and lets the requests that it has accepted finish. */
  async close(): Promise<void> {
    if (!this.server.listening) return;
    this.endKeepAlive();
    for (const resume of this.waiting) resume();
    const closed = once(this.server.close(), 'close');
    const idle = setInterval(() => this.server.closeIdleConnections(), 20);
    const stalled = setInterval(() => this.endStalled?.(), STALLED_MS);
    const drainMs = this.takesWebhooks ? WEBHOOK_DRAIN_MS : DRAIN_MS;
    const deadline = setTimeout(() => this.server.closeAllConnections(), drainMs);
    await closed;
    clearInterval(idle);
    clearInterval(stalled);
    clearTimeout(deadline);
  }

  private route(request: IncomingMessage, response: ServerResponse, mayWait = this.takesWebhooks): void {
    const { handlers } = this;
    if (!this.keepsAlive) response.setHeader('connection', 'close');
    if (request.url === '/healthz') return sendJson(response, 200, { status: 'ok' });
    if (request.url === '/readyz') return void this.answerReadiness(response);
    const handler = this.services === 1 ? handlers[0] : handlers.find((candidate) => candidate.serves(request));
    if (handler) return handler.handle(request, response);
    if (mayWait && this.keepsAlive && handlers.length < this.services) return this.routeLater(request, response);
    abandonBody(request);
    if (handlers.length === this.services) sendJson(response, 404, { detail: 'not found' });
    else sendJson(response, 503, { detail: 'Hookwell is starting' }, { 'retry-after': '1' });
  }

  private routeLater(request: IncomingMessage, response: ServerResponse): void {
    const resume = (): void => {
      clearTimeout(timer);
      this.waiting.delete(resume);
      if (!request.destroyed) this.route(request, response, false);
    };
    const timer = setTimeout(resume, WEBHOOK_START_WAIT_MS);
    this.waiting.add(resume);
  }

  private async answerReadiness(response: ServerResponse): Promise<void> {
    const unmet = await this.unmetNeeds();
    if (unmet.length === 0) sendJson(response, 200, { status: 'ready' });
    else sendJson(response, 503, { detail: `waiting for ${unmet.join(', ')}` });
  }
}
