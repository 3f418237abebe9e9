import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MINUTE_MS, type Secret } from '#libs/model';
import { SECRET_VARIABLE } from '../shared/input.js';

const TIMEOUT_MS = 5 * MINUTE_MS;

/** Runs the user's command with the secret on stdin and in the environment. Gives what went wrong, if anything. */
export async function handOver(
  command: string,
  secret: Secret,
  url: string,
  stop: AbortSignal,
): Promise<string | undefined> {
  if (stop.aborted) return 'was not started';
  const env = { ...process.env, [SECRET_VARIABLE]: secret.reveal(), HOOKWELL_WEBHOOK_URL: url };
  // In a group of its own, so that all of a pipeline can be ended: no part may tell the vendor after the undo.
  const child = spawn(command, { shell: true, env, detached: true, stdio: ['pipe', process.stderr, process.stderr] });
  child.stdin.on('error', () => {}).end(secret.reveal());
  const end = (): boolean => process.kill(-child.pid!, 'SIGKILL');
  const timer = setTimeout(end, TIMEOUT_MS);
  stop.addEventListener('abort', end);
  try {
    const [code] = (await once(child, 'exit')) as [number | null];
    if (code === null) return stop.aborted ? 'was interrupted' : 'was killed, or took more than 5 minutes';
    return code === 0 ? undefined : `exited with ${code}`;
  } catch (error) {
    return `could not be started (${(error as Error).message})`;
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', end);
  }
}
