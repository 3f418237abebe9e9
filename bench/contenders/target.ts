import { freePort } from '#cli/servers';
import { Child } from '../harness/child.js';
import type { Scope } from '../harness/scope.js';

export interface Target {
  url: string;
  /** It tallies each request's `webhook-id`. */
  process: Child;
}

export async function startTarget(scope: Scope): Promise<Target> {
  const port = await freePort();
  const process = await Child.script(scope, new URL('./target-server.js', import.meta.url), { port });
  return { url: `http://127.0.0.1:${port}/hook`, process };
}
