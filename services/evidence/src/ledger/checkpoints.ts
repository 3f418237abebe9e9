import { Injectable } from '@nestjs/common';
import { Broker, Bucket, decodeJson } from '#libs/jetstream';
import { EMPTY_HEAD, type Head, LedgerKey, parseStatement } from '#libs/ledger';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';

const SIGN_EVERY_MS = 10_000;

/**
 * Signs each workspace's head. A checkpoint names the one before it, and the broker is a witness of the latest: if the
 * database's checkpoints are removed with a rewritten chain, the next one still names what was there.
 */
@Injectable()
export class Checkpoints {
  private readonly witness: Bucket;

  constructor(
    private readonly key: LedgerKey,
    private readonly database: Database,
    broker: Broker,
    context: ServiceContext,
  ) {
    this.witness = new Bucket(broker, 'HOOKWELL_CHECKPOINTS', context.settings.streamReplicas);
    context.lifetime.loop('signing checkpoints', async (signal) => {
      await pause(SIGN_EVERY_MS, signal);
      if (!signal.aborted) await this.signAll(signal);
    });
  }

  /** Signs the head if it has moved, and gives what the latest checkpoint vouches for. */
  async sign(workspaceId: string): Promise<Head> {
    await this.witness.stream.ensure('owner');
    return this.advance(workspaceId);
  }

  private async signAll(signal: AbortSignal): Promise<void> {
    const moved = await this.database.query<{ workspace_id: string }>(
      `SELECT workspace_id FROM evidence.heads h
       WHERE position > (SELECT coalesce(max(position), 0) FROM evidence.checkpoints WHERE workspace_id = h.workspace_id)`,
    );
    if (moved.length > 0) await this.witness.stream.ensure('owner');
    for (const { workspace_id } of moved) if (!signal.aborted) await this.advance(workspace_id);
  }

  private async advance(workspace_id: string): Promise<Head> {
    const seen = await this.witness.get(workspace_id);
    const [row] = await this.database.query<Head & { line: string | null }>(
      `SELECT position, hash, (SELECT line FROM evidence.checkpoints WHERE workspace_id = $1 ORDER BY position DESC LIMIT 1)
       FROM evidence.heads WHERE workspace_id = $1`,
      [workspace_id],
    );
    const stored = row?.line ? headOf(row.line) : EMPTY_HEAD;
    const witnessed = seen ? decodeJson<Head>(seen.data) : EMPTY_HEAD;
    let latest = stored.position > witnessed.position ? stored : witnessed;
    if (row && row.position > latest.position) {
      const { position, hash: chainhash } = row;
      const previous = { position: latest.position, chainhash: latest.hash };
      const line = this.key.sign({ hookwell: 'checkpoint', workspace_id, position, chainhash, previous });
      const inserted = await this.database.query(
        'INSERT INTO evidence.checkpoints VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING 1',
        [workspace_id, position, previous.position, parseStatement(line).signed_at, line],
      );
      // Otherwise another replica has just continued from the same checkpoint.
      if (inserted.length > 0) latest = { position, hash: chainhash };
    }
    if (latest !== witnessed) await this.witness.put(workspace_id, JSON.stringify(latest));
    return latest;
  }
}

function headOf(line: string): Head {
  const { position, chainhash } = parseStatement(line);
  return { position, hash: chainhash };
}
