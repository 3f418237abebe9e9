import { Injectable } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { catchUpVendorOf } from '#libs/api';
import { DAY_MS, formatInstant } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { addressProblem } from '#libs/runtime';
import { Keyring } from '#libs/secrets/keyring';
import { Connections } from '#libs/targets/attempts';
import { CatchUpRow, type Ending } from './catch-up.entity.js';
import { GithubCatchUp } from './github.js';
import { type CatchUpSource, problemOf, type Round, type Trigger } from './round.js';
import { StripeCatchUp } from './stripe.js';
import { Stopped, VendorApi } from './vendor-api.js';

const ENSURE = 'INSERT INTO dispatch.catch_ups (connection_id) VALUES ($1) ON CONFLICT DO NOTHING';

/** Runs one round for one source, and stores how it ended. */
@Injectable()
export class Rounds {
  private readonly rows: Repository<CatchUpRow>;
  private readonly connections: Connections;

  constructor(
    private readonly database: Database,
    private readonly github: GithubCatchUp,
    private readonly stripe: StripeCatchUp,
    private readonly keyring: Keyring,
    private readonly context: ServiceContext,
  ) {
    const { settings, lifetime } = context;
    this.rows = database.orm.getRepository(CatchUpRow);
    const problemAt = (ip: string): string | undefined => addressProblem(ip, settings.allowTargets);
    this.connections = new Connections({ addressProblem: problemAt, env: process.env });
    lifetime.onStop(() => this.connections.close());
  }

  /** Throws only if the database fails or the signal aborts. */
  async run(source: CatchUpSource, trigger: Trigger, signal: AbortSignal): Promise<Ending> {
    const { connection_id, connector } = source.connection;
    const [at, settings] = [{ connection_id }, JSON.stringify(source.settings)];
    await this.database.query(ENSURE, [connection_id]);
    const row = await this.rows.findOneByOrFail(at);
    const vendor = connector === 'github' ? this.github : this.stripe;
    const api = await this.apiOf(source, vendor.title, row.ending, signal);
    const round: Round = {
      ...source,
      trigger: row.requested > row.served ? 'request' : trigger,
      signal,
      api,
      position: row.position?.settings === settings ? row.position : undefined,
      savePosition: (position) => this.rows.update(at, { position: { ...position, settings } }),
      count: (events) => this.rows.increment(at, 'count', events),
    };
    const stopped = await vendor.run(round).catch((error: unknown) => this.explain(error, round));
    const since = problemOf(source, row.ending)?.since ?? formatInstant(Date.now());
    const problem = stopped ? { cause: stopped.reason, detail: stopped.message, since } : null;
    const ending = { version: source.version, problem, notBeforeMs: api.notBeforeMs };
    await this.rows.update(at, { ending, served: row.requested, ...(!problem && { caught_up_at: new Date() }) });
    return ending;
  }

  private async apiOf(
    { workspaceId, connection, settings, version }: CatchUpSource,
    title: string,
    ending: Ending | null,
    signal: AbortSignal,
  ): Promise<VendorApi> {
    const envelope = connection.sealed?.[connection.credential_ref ?? ''];
    const token = envelope && (await this.keyring.open(workspaceId, envelope));
    const url = settings.api_url ?? catchUpVendorOf(connection)!.apiUrl;
    // No limit is obeyed for over a day, so a later time was stored by a clock that was ahead.
    const stands = ending?.version === version && ending.notBeforeMs <= Date.now() + DAY_MS;
    return new VendorApi(this.connections, { title, url, token }, stands ? ending.notBeforeMs : 0, signal);
  }

  private explain(error: unknown, { connection: { connection_id }, signal }: Round): Stopped {
    signal.throwIfAborted();
    const isOwn = !(error instanceof Stopped);
    const stopped = isOwn ? new Stopped('failed', "Hookwell's database or broker failed; see its log") : error;
    const level = stopped.reason === 'paused' ? 'info' : 'warn';
    this.context.logger[level](
      { connection_id, ...(isOwn && { err: error }) },
      `catching up stopped: ${stopped.message}`,
    );
    return stopped;
  }
}
