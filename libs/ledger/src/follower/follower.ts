import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Broker, decodeJson, JetStreamClient, type Message, OnTail } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';
import { Database, lines, type Sql } from '#libs/postgres';
import { type LedgerEntry, parseEntry } from '../events.js';
import { reportProgress } from '../progress.js';
import {
  LEDGER_COMMITTED,
  LEDGER_HEADS,
  LEDGER_MOVED,
  LEDGER_READ,
  type LedgerSource,
  type Position,
  reportSubject,
  type Span,
} from '../source.js';
import { auditStream } from '../streams.js';
import { movesOf, Tail } from '../tail.js';
import { Projection } from './projection.js';
import { reportOf } from './report.js';

const GATHER_MS = 20;

const decoder = new TextDecoder();

/** For the migration of a service that follows the ledger. */
export function positionsTable(schema: string): string {
  return `CREATE TABLE ${schema}.positions (workspace_id text COLLATE "C" PRIMARY KEY, position bigint NOT NULL)
    WITH (fillfactor = 50)`;
}

export function askEvidence(client: JetStreamClient): LedgerSource {
  return {
    heads: (after) => client.askAny<Span[]>(LEDGER_HEADS, { after }),
    async read(wanted) {
      const page = decoder.decode(await client.askAny<Uint8Array>(LEDGER_READ, { wanted }));
      return page === '' ? [] : page.split('\n').map(parseEntry);
    },
  };
}

/** Feeds the service's `Projection` from AUDIT, in one replica at a time. Its only state is the `positions` table. */
@Controller()
export class Follower {
  private tail?: Tail;
  private outdated = false;
  private readonly table: string;
  private readonly startOverSubject: string;

  constructor(
    private readonly projection: Projection,
    private readonly database: Database,
    private readonly client: JetStreamClient,
    private readonly broker: Broker,
    private readonly context: ServiceContext,
  ) {
    this.table = `${context.name}.positions`;
    this.startOverSubject = `hookwell.followers.${context.name}.start-over`;
    broker.subscribe(this.startOverSubject, () => (this.outdated = true));
    broker.subscribe(reportSubject(context.name), (message) => void this.report(message), context.name);
    if (context.neighbours.names.includes('evidence')) this.takeFromEvidence();
    reportProgress(context.metrics, askEvidence(client), { [context.name]: () => this.positions() });
    context.lifetime.loop('following the ledger', (signal) =>
      database.lead(this.table, signal, (term) => this.follow(term)),
    );
  }

  @OnTail('audit', auditStream, { unlessBeside: 'evidence' })
  receive(@Payload() messages: Uint8Array[]): void {
    this.tail?.offer(messages.flatMap((message) => this.entryIn(message) ?? []));
  }

  /** Makes the leading replica reload its positions, after something else has changed them in the database. */
  startOver(): void {
    this.outdated = true;
    this.broker.publish(this.startOverSubject, '');
  }

  /** Tells evidence how far this follower has read. Retention removes nothing until it has this answer. */
  private async report(message: Message): Promise<void> {
    try {
      const after = decoder.decode(message.data);
      message.respond(JSON.stringify(await reportOf(this.database, this.table, this.projection, after)));
    } catch (err) {
      this.context.logger.debug({ err }, 'the positions could not be reported');
    }
  }

  /** In evidence's own process, entries come straight from its commits. Those of other replicas are read from the ledger. */
  private takeFromEvidence(): void {
    this.context.neighbours.events.on(LEDGER_COMMITTED, (entries: LedgerEntry[]) => this.tail?.offer(entries));
    this.broker.subscribe(LEDGER_MOVED, ({ data }) => {
      for (const head of decodeJson<Position[]>(data)) this.tail?.expect(head);
    });
  }

  private entryIn(message: Uint8Array): LedgerEntry | undefined {
    try {
      return parseEntry(decoder.decode(message));
    } catch {
      this.context.logger.warn('passed over a message on AUDIT that is not a ledger entry');
      return undefined;
    }
  }

  private async positions(): Promise<Map<string, number>> {
    const rows = await this.database.query<{ workspace_id: string; position: number }>(`SELECT * FROM ${this.table}`);
    return new Map(rows.map((row) => [row.workspace_id, row.position]));
  }

  private async follow(term: AbortSignal): Promise<void> {
    this.outdated = false;
    const stored = await this.positions();
    const tail = (this.tail = new Tail(askEvidence(this.client), new Map(stored), GATHER_MS, this.projection.burstMs));
    try {
      while (!term.aborted) {
        const entries = await tail.next(term);
        if (this.outdated) return;
        if (entries.length === 0) continue;
        const moves = movesOf(entries);
        const commit = this.projection.commitFor(entries);
        if (commit === 'skipped') await this.move(this.database, stored, moves, false);
        else {
          await this.database.transaction(async (sql) => {
            await this.move(sql, stored, moves, commit === 'synced');
            await this.projection.apply(sql, entries);
          });
          this.projection.committed?.(entries);
        }
        for (const [workspaceId, position] of moves) stored.set(workspaceId, position);
      }
    } finally {
      this.tail = undefined;
    }
  }

  /** Fails unless each position is where this replica left it, which fences off a replica that was frozen. */
  private async move(sql: Sql, from: Map<string, number>, to: Map<string, number>, synced: boolean): Promise<void> {
    const workspaceIds = [...to.keys()].sort();
    const [result] = await sql.query<{ moved: number }>(
      `WITH moves AS (
         SELECT * FROM unnest(string_to_array($1, E'\\n'), string_to_array($2, E'\\n')::bigint[],
           string_to_array($3, E'\\n')::bigint[]) AS m (workspace_id, was, position)
       ), updated AS (
         UPDATE ${this.table} p SET position = m.position FROM moves m
         WHERE p.workspace_id = m.workspace_id AND p.position = m.was RETURNING 1
       ), inserted AS (
         INSERT INTO ${this.table} SELECT workspace_id, position FROM moves WHERE was = 0 RETURNING 1
       )
       SELECT (SELECT count(*) FROM updated) + (SELECT count(*) FROM inserted) AS moved,
         set_config('synchronous_commit', $4, true)`,
      [
        lines(workspaceIds),
        lines(workspaceIds.map((id) => from.get(id) ?? 0)),
        lines(workspaceIds.map((id) => to.get(id)!)),
        synced ? 'on' : 'off',
      ],
    );
    if (result?.moved !== to.size) throw new Error('the positions were moved from elsewhere');
  }
}
