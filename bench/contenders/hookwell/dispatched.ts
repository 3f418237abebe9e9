import { Child } from '../../harness/child.js';
import type { Contender } from '../../harness/scenario.js';
import type { Scope } from '../../harness/scope.js';
import type { Usage } from '../../harness/usage.js';
import { github } from '../../senders/github.js';
import type { Target } from '../target.js';
import { contenderOf, untilProjected } from './contender.js';
import { install, type Installation } from './installation.js';
import { type Source, subscribe } from './sources.js';

const UNFINISHED = `
  (SELECT FROM dispatch.queue ORDER BY run_id DESC LIMIT 1)
  UNION ALL (SELECT FROM dispatch.outbox ORDER BY number DESC LIMIT 1)`;

const TABLE_BYTES = `
  SELECT relid::regclass::text AS name, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables`;

interface Dispatched extends Contender {
  /** What each table takes on disk, with its indexes. */
  tableBytes(): Promise<Usage>;
}

/** A round ends only when every run's outcome has gone through the ledger to its receipt. */
function dispatched(hookwell: Installation, source: Source, consumer: Child, label: string): Dispatched {
  const plain = contenderOf(hookwell, [source], consumer);
  const isRecorded = async (): Promise<boolean> => (await hookwell.database.query(UNFINISHED)).rowCount === 0;
  return {
    ...plain,
    processes: () => ({ ...hookwell.processes(), [label]: consumer.pid }),
    async tableBytes() {
      const { rows } = await hookwell.database.query<{ name: string; bytes: number }>(TABLE_BYTES);
      return Object.fromEntries(rows.map(({ name, bytes }) => [name, bytes]));
    },
    newRound(events) {
      const round = plain.newRound(events);
      return {
        ...round,
        async finished() {
          await round.finished();
          await hookwell.up.until('every outcome is in the ledger', isRecorded, 5);
          await untilProjected(hookwell);
        },
        async check() {
          await round.check();
          for (const run_status of ['queued', 'running', 'retrying', 'failed'] as const) {
            const { receipts } = await source.api.call('listReceipts', { query: { run_status, limit: 1 } });
            if (receipts.length > 0) throw new Error(`A receipt is still ${run_status}.`);
          }
        },
      };
    },
  };
}

export async function startPosting(
  scope: Scope,
  bytes: number,
  target: Target,
  { name, transform, env }: { name?: string; transform?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<Dispatched> {
  const hookwell = await install(scope, name, {
    HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32',
    ...env,
  });
  const routine = { target: { type: 'http', url: target.url }, transform } as const;
  return dispatched(
    hookwell,
    await subscribe(hookwell.api(), { sender: github(bytes), routine }),
    target.process,
    'receiver',
  );
}

export async function startPulled(scope: Scope, bytes: number): Promise<Contender> {
  const hookwell = await install(scope);
  const source = await subscribe(hookwell.api(), { sender: github(bytes), routine: { target: { type: 'pull' } } });
  const { runs_url, workspace_id, token } = hookwell.local;
  const settings = { runsUrl: `${runs_url}/api/v1/workspaces/${workspace_id}/runs`, token };
  return dispatched(
    hookwell,
    source,
    await Child.script(scope, new URL('./pull-worker.js', import.meta.url), settings),
    'worker',
  );
}
