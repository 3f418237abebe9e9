import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { causeOf, reasonInWords, RESULTS, RUN_STATUSES } from '#libs/model';
import { consoleAddress } from '../shared/console-address.js';
import { listSubscribed } from '../sources/subscriptions.js';
import { answer, detailOf, externalAnswer, summaryOf } from './results.js';
import { routineId, type Session } from './writing.js';

const annotations = { readOnlyHint: true, openWorldHint: false };
const MAX_CAUSES = 50;

/** None of them reads a body or a target's reply, whatever the token could. */
export function addReadingTools(server: McpServer, session: Session): void {
  server.registerTool(
    'list_routines',
    {
      description: "List the workspace's routines, with their URLs and whether a person has yet to accept them.",
      annotations,
    },
    async () => {
      const client = session.connect();
      const { routines } = await client.call('listRoutines', {});
      const address = await consoleAddress(client);
      return answer({ routines: routines.map((routine) => summaryOf(client, address, routine)) });
    },
  );

  server.registerTool(
    'get_routine',
    {
      description: 'Read one routine, with its instruction, what is proposed for it, and the request format.',
      inputSchema: z.strictObject({ routine_id: routineId }),
      annotations,
    },
    async (input) => {
      const client = session.connect();
      return answer(await detailOf(client, await client.call('readRoutine', input)));
    },
  );

  server.registerTool(
    'list_sources',
    { description: "List the vendors' subscriptions that a routine can take as its source.", annotations },
    async () => {
      const sources = (await listSubscribed(session.connect())).map(({ at, connection, subscription }) => ({
        source: `${at.connection_id}/${at.subscription_id}`,
        name: connection.name,
        vendor: connection.connector,
        known_event_types: subscription.spec.event_types,
      }));
      return answer({ sources });
    },
  );

  server.registerTool(
    'list_history',
    {
      description:
        'List what became of recent events, newest first: whether each started a run and how that stands, or why it was ignored.',
      inputSchema: z
        .strictObject({
          routine_id: routineId,
          event_type: z.string(),
          delivery_id: z.string(),
          result: z.enum(RESULTS),
          run_status: z.enum(RUN_STATUSES),
          since: z.string().describe('A time with its zone, such as 2026-10-07T10:00:00Z'),
          limit: z.int().min(1).max(100).describe('The default is 20'),
          cursor: z.string().describe('The next_cursor of the page before'),
        })
        .partial(),
      annotations: { ...annotations, openWorldHint: true },
    },
    async (query) => {
      const { receipts, next_cursor } = await session
        .connect()
        .call('listReceipts', { query: { limit: 20, ...query } });
      const history = receipts.map((receipt) => {
        const { receipt_id, occurred_at, routine_id, delivery_id, event_type, result, run_status, attempts } = receipt;
        const reason = receipt.reason && reasonInWords(receipt);
        return { receipt_id, occurred_at, routine_id, delivery_id, event_type, result, reason, run_status, attempts };
      });
      return externalAnswer({ history, next_cursor });
    },
  );

  server.registerTool(
    'list_refusals',
    {
      description:
        'Say why requests were refused or counted as duplicates, such as a wrong signature or clock. They are not in the history.',
      inputSchema: z.strictObject({
        routine_id: routineId.optional().describe("Only those at this routine's URL, or at its source's"),
      }),
      annotations: { ...annotations, openWorldHint: true },
    },
    async ({ routine_id }) => {
      const client = session.connect();
      const trigger = routine_id ? (await client.call('readRoutine', { routine_id })).trigger : undefined;
      const found = (await client.call('listRefusals', {})).refusals.filter((each) =>
        trigger?.type === 'subscription'
          ? each.connection_id === trigger.connection_id
          : !trigger || each.routine_id === routine_id,
      );
      const latest = found.toSorted((a, b) => b.last_at.localeCompare(a.last_at)).slice(0, MAX_CAUSES);
      const refusals = latest.map((each) => ({ ...each, ...causeOf(each.cause), samples: each.samples.slice(0, 3) }));
      return externalAnswer({ refusals, left_out: found.length - latest.length });
    },
  );
}
