import { randomUUID } from 'node:crypto';
import { freePort } from '#cli/servers';
import { Child } from '../harness/child.js';
import type { Scope } from '../harness/scope.js';
import { github } from '../senders/github.js';
import type { Sender } from '../senders/sender.js';
import type { ReceiverSettings } from './receiver.js';

export interface Front {
  port: number;
  pid: number;
  sender: Sender;
}

/** Starts a script that calls `receive`, and makes a sender of bodies of this size for it. */
export async function startFront(scope: Scope, script: URL, settings: object, bytes: number): Promise<Front> {
  const { port, secret }: ReceiverSettings = { port: await freePort(), secret: randomUUID() };
  const { pid } = await Child.script(scope, script, { ...settings, port, secret });
  return { port, pid, sender: github(bytes)(`http://127.0.0.1:${port}/webhooks/github`, secret) };
}
