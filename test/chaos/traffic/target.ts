import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { pause } from '#libs/runtime';
import type { Random } from '../random.js';

/** One attempt. Its times count what has happened at the target, so no two are equal. */
export interface Attempt {
  runId: string;
  body: string;
  beganAt: number;
  /** Absent if it was answered 500. */
  acceptedAt?: number;
}

/** A user's endpoint. It takes a moment over each run, and fails some at their first attempt. */
export class Target {
  readonly attempts: Attempt[] = [];
  readonly accepted = new Set<string>();
  private readonly tried = new Set<string>();
  private clock = 0;
  private readonly server = createServer((request, response) => {
    const { 'webhook-id': runId, 'x-github-delivery': eventId } = request.headers;
    text(request)
      .then((body) => this.handle({ runId: String(runId), body, beganAt: ++this.clock }, String(eventId)))
      .then((status) => response.writeHead(status).end())
      .catch(() => response.destroy());
  });

  constructor(private readonly random: Random) {}

  /** Gives its URL. */
  async open(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async handle(attempt: Attempt, eventId: string): Promise<number> {
    const random = this.random.about(eventId);
    const fails = random.oneIn(25) && !this.tried.has(eventId);
    this.tried.add(eventId);
    this.attempts.push(attempt);
    await pause(random.below(10));
    if (fails) return 500;
    attempt.acceptedAt = ++this.clock;
    this.accepted.add(eventId);
    return 200;
  }
}
