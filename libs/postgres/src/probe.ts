import pg from 'pg';
import { SetupError } from '#libs/model';
import { driverUrls } from './url.js';

const TIMEOUT_MS = 5000;

/** Which of two connections asks next. It is uneven, so that no order of handing out sessions looks like keeping them. */
const TURNS = [0, 0, 1, 1, 0, 1, 1, 1, 0, 0, 0, 1];

async function connect(connectionString: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: TIMEOUT_MS, query_timeout: TIMEOUT_MS });
  // The next statement reports it.
  client.on('error', () => undefined);
  await client.connect();
  return client;
}

/** The server wants TLS where none was offered, or has none where it was asked for. */
function isWrongTls(error: unknown): boolean {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === '28000' || /\bSSL\b/.test(message);
}

async function sessionOf(client: pg.Client): Promise<number> {
  return (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]!.pid;
}

/** Whether each of two connections keeps one session of the server, and a different one, between statements. */
async function keepsSessions(first: pg.Client, url: string): Promise<boolean> {
  // Without a pooler, the process id that came with the greeting is the session's.
  if ((await sessionOf(first)) === (first as unknown as { processID: number }).processID) return true;
  const clients = [first, await connect(url)];
  try {
    const sessions = new Set<number>();
    const pairings = new Set<string>();
    for (const turn of TURNS) {
      const session = await sessionOf(clients[turn]!);
      sessions.add(session);
      pairings.add(`${turn} ${session}`);
    }
    return sessions.size === 2 && pairings.size === 2;
  } finally {
    await clients[1]!.end();
  }
}

/**
 * Gives the URL by which the driver reaches the server. It refuses a transaction pooler, through which the session's
 * settings, its prepared statements and the advisory locks that elect leaders would all land in other clients' sessions.
 */
export async function probe(givenUrl: string): Promise<string> {
  const [preferred, fallback] = driverUrls(givenUrl);
  let url = preferred!;
  const client = await connect(url).catch((error: unknown) => {
    if (!fallback || !isWrongTls(error)) throw error;
    return connect((url = fallback));
  });
  try {
    if (await keepsSessions(client, url)) return url;
  } finally {
    await client.end();
  }
  throw new SetupError(
    'HOOKWELL_DATABASE_URL leads to a transaction pooler, such as PgBouncer with pool_mode = transaction or statement. ' +
      "Hookwell needs sessions of its own: use the server's direct address, or a pool with pool_mode = session.",
  );
}
