import { randomUUID } from 'node:crypto';
import { Controller, Injectable } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { JetStreamClient, OnEvent } from '#libs/jetstream';

const SUBJECT = 'hookwell.dispatch.wake';

/**
 * `runs`: there may be one to take. `retry`: someone wants them tried now, whatever is known of their target.
 * `revisions`: only the outbox has news.
 */
export type Cause = 'runs' | 'retry' | 'revisions';

export interface Call {
  replica: string;
  cause: Cause;
  routines: [workspaceId: string, routineId: string][];
}

/** Tells every replica which routines' queues have changed. A wake-up can be lost, so whoever waits for one also polls. */
@Injectable()
export class Wakeups {
  readonly replica = randomUUID();
  private readonly listeners = new Set<(call: Call) => void>();

  constructor(private readonly client: JetStreamClient) {}

  call(runs: Iterable<{ workspaceId: string; routineId: string }>, cause: Cause = 'runs'): void {
    const routines = new Map<string, Call['routines'][number]>();
    for (const { workspaceId, routineId } of runs) routines.set(routineId, [workspaceId, routineId]);
    if (routines.size === 0) return;
    const call = { replica: this.replica, cause, routines: [...routines.values()] };
    this.hear(call);
    this.client.emit(SUBJECT, call);
  }

  hear(call: Call): void {
    for (const listener of this.listeners) listener(call);
  }

  /** Gives the function that stops listening. */
  listen(listener: (call: Call) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

@Controller()
export class WakeupsController {
  constructor(private readonly wakeups: Wakeups) {}

  @OnEvent(SUBJECT, 'all')
  hear(@Payload() call: Call): void {
    if (call.replica !== this.wakeups.replica) this.wakeups.hear(call);
  }
}
