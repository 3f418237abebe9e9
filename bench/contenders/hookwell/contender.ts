import type { Receipt } from '#libs/model';
import { Child } from '../../harness/child.js';
import type { Contender } from '../../harness/scenario.js';
import { interrupted, type Scope } from '../../harness/scope.js';
import { assertSameIds, takeTally, untilTallied } from '../../harness/tally.js';
import { github } from '../../senders/github.js';
import { makePosts } from '../../senders/sender.js';
import { install, type Installation } from './installation.js';
import { type Source, subscribe } from './sources.js';

const LAGGING = `
  SELECT FROM evidence.heads h LEFT JOIN receipts.positions p USING (workspace_id)
  WHERE h.position > coalesce(p.position, 0) LIMIT 1`;

export function startSubscriber(scope: Scope, { local }: Installation): Promise<Child> {
  return Child.script(scope, new URL('./subscriber.js', import.meta.url), { natsUrl: local.nats_url });
}

/** Listing everything would cost more than the work that is timed, so the positions say when it could be listed. */
export function untilProjected({ up, database }: Installation): Promise<void> {
  const caughtUp = async (): Promise<boolean> => (await database.query({ name: 'lag', text: LAGGING })).rowCount === 0;
  return up.until('the receipts have caught up with the ledger', caughtUp, 5);
}

async function receiptsSince(sources: readonly Source[], since: string): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  for (const { api, routineId } of sources) {
    let cursor: string | undefined;
    do {
      interrupted.throwIfAborted();
      const page = await api.call('listReceipts', { query: { routine_id: routineId, since, limit: 500, cursor } });
      receipts.push(...page.receipts);
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }
  return receipts;
}

/** Spreads each round evenly over the sources. The consumer is a script that tallies the id of each run. */
export function contenderOf(hookwell: Installation, sources: readonly Source[], consumer: Child): Contender {
  return {
    name: hookwell.name,
    port: hookwell.port,
    processes: () => ({ ...hookwell.processes(), subscriber: consumer.pid }),
    newRound(events) {
      const since = new Date().toISOString();
      const { requests, ids } = makePosts(
        sources.map((source) => source.sender),
        events,
      );
      const { api } = sources[(requests.length - 1) % sources.length]!;
      const lastIsListed = async (): Promise<boolean> =>
        (await api.call('listReceipts', { query: { delivery_id: ids.at(-1) } })).receipts.length > 0;
      return {
        requests,
        events: ids.length,
        async finished() {
          await untilTallied(consumer, ids.length);
          await untilProjected(hookwell);
          await hookwell.up.until('the last receipt is listed', lastIsListed);
        },
        async check() {
          const receipts = await receiptsSince(sources, since);
          assertSameIds(
            'The receipts',
            ids,
            receipts.map((receipt) => receipt.delivery_id!),
          );
          assertSameIds(
            "The consumer's runs",
            receipts.map((receipt) => receipt.run_id!),
            await takeTally(consumer),
          );
        },
      };
    },
  };
}

/** The plain case: one GitHub subscription with a `stream` routine, and a subscriber. */
export async function plainContender(scope: Scope, hookwell: Installation, bytes: number): Promise<Contender> {
  const source = await subscribe(hookwell.api(), { sender: github(bytes) });
  return contenderOf(hookwell, [source], await startSubscriber(scope, hookwell));
}

export async function startHookwell(scope: Scope, bytes: number, name?: string): Promise<Contender> {
  return plainContender(scope, await install(scope, name), bytes);
}
