import type { ChildProcess } from 'node:child_process';
import { on } from 'node:events';
import { type Family, monitorAll, type Monitored, monitorService } from '#libs/runtime';

/** Longer than a service gives its own checks and gauges. */
const ANSWER_TIMEOUT_MS = 4000;

type Question = keyof Monitored;
type Answer<Asked extends Question> = Awaited<ReturnType<Monitored[Asked]>>;

/** The side of `serve`: answers `up` over the channel between them. */
export function answerSupervisor(monitored: Monitored): void {
  process.on('message', (question: Question) => {
    void monitored[question]().then((answer) => process.send?.({ [question]: answer }, () => {}));
  });
}

async function ask<Asked extends Question>(
  child: ChildProcess | undefined,
  question: Asked,
  signal: AbortSignal = AbortSignal.timeout(ANSWER_TIMEOUT_MS),
): Promise<Answer<Asked> | undefined> {
  if (!child?.connected) return undefined;
  const messages = on(child, 'message', { signal });
  child.send(question, () => {});
  for await (const [message] of messages as AsyncIterable<[Partial<Record<Asked, Answer<Asked>>>]>)
    if (message[question]) return message[question];
  return undefined;
}

/** A process that says what it waits for is alive, whatever that is. */
export async function processAnswers(child: ChildProcess, signal: AbortSignal): Promise<boolean> {
  return (await ask(child, 'unmetNeeds', signal).catch(() => undefined)) !== undefined;
}

/** One process of `up`, through its restarts. While it is dead or frozen, its services are reported as not ready. */
export class ProcessMonitor implements Monitored {
  child?: ChildProcess;
  private readonly absent: Monitored;

  constructor(services: readonly string[]) {
    this.absent = monitorAll(services.map((name) => monitorService(name)));
  }

  async metrics(): Promise<Family[]> {
    return (await ask(this.child, 'metrics').catch(() => undefined)) ?? this.absent.metrics();
  }

  async unmetNeeds(): Promise<string[]> {
    return (await ask(this.child, 'unmetNeeds').catch(() => undefined)) ?? this.absent.unmetNeeds();
  }
}
