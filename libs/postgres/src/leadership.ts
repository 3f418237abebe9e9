import type { PoolClient } from 'pg';
import { pause, within } from '#libs/runtime';

const TIMEOUT_MS = 5000;
const HEARTBEAT_MS = 1500;
const CLAIM_EVERY_MS = 500;

/** Waits for the role's lock, which the server takes back from a silent session. Says whether it was won. */
export async function claim(client: PoolClient, role: string, signal: AbortSignal): Promise<boolean> {
  await client.query(`SET idle_session_timeout = ${TIMEOUT_MS}`);
  const attempt = 'SELECT pg_try_advisory_lock(hashtextextended($1, 0)) AS won';
  while (!signal.aborted) {
    if ((await client.query<{ won: boolean }>(attempt, [`hookwell ${role}`])).rows[0]?.won) return true;
    await pause(CLAIM_EVERY_MS, signal);
  }
  return false;
}

/** Keeps the session alive while `work` runs, and aborts its signal if the lock may have been lost. Gives what `work` threw. */
export async function whileAlive(
  client: PoolClient,
  signal: AbortSignal,
  work: (term: AbortSignal) => Promise<void>,
): Promise<{ error: unknown } | undefined> {
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const check = async (): Promise<void> => {
    if (!(await within(TIMEOUT_MS, client.query('SELECT 1')))) end();
  };
  const beat = setInterval(() => void check().catch(end), HEARTBEAT_MS);
  client.on('error', end);
  try {
    await work(AbortSignal.any([signal, ended.signal]));
    return undefined;
  } catch (error) {
    return { error };
  } finally {
    client.off('error', end);
    clearInterval(beat);
    end();
  }
}

/** Releases the lock and resets the timeout, so that the connection can go back to the pool. */
export async function resign(client: PoolClient): Promise<void> {
  const reset = client.query('SELECT pg_advisory_unlock_all(); RESET idle_session_timeout');
  if (!(await within(HEARTBEAT_MS, reset))) throw new Error('PostgreSQL does not answer');
}
