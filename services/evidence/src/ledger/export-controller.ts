import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { MoreThan } from 'typeorm';
import { OnRequest } from '#libs/jetstream';
import {
  type ExportFrame,
  type ExportRange,
  LEDGER_EXPORT,
  LEDGER_EXPORT_PAGE,
  LEDGER_KEY,
  LedgerKey,
} from '#libs/ledger';
import { Database } from '#libs/postgres';
import { Checkpoints } from './checkpoints.js';
import { CutRow } from './cut.entity.js';
import { MAX_SEGMENTS, PAGE_BYTES } from './reader.js';

/** Room for the checkpoint that may follow a segment. */
const CHECKPOINT_BYTES = 600;

/** Gives the stored text as it is, whatever has been done to it. Judging it is the verifier's job. */
@Controller()
export class ExportController {
  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly key: LedgerKey,
    private readonly database: Database,
  ) {}

  @OnRequest(LEDGER_KEY)
  publicKey(): string {
    return this.key.publicPem;
  }

  @OnRequest(LEDGER_EXPORT)
  async open(@Payload() { workspace_id }: { workspace_id: string }): Promise<ExportFrame> {
    const cut = await this.database.orm.getRepository(CutRow).findOneBy({ workspace_id });
    const { position, hash: chainhash } = await this.checkpoints.sign(workspace_id);
    const end = this.key.sign({ hookwell: 'end', workspace_id, position, chainhash });
    return { workspace_id, after: cut?.position ?? 0, until: position, start: cut?.line, end };
  }

  /** The first line is the position that the page reaches. */
  @OnRequest(LEDGER_EXPORT_PAGE)
  async page(@Payload() { workspace_id, after, until }: ExportRange): Promise<Uint8Array> {
    const rows = await this.database.query<{ position: number; text: string }>(
      `SELECT last_position AS position, concat_ws(E'\\n', entries,
         (SELECT line FROM evidence.checkpoints WHERE workspace_id = $1 AND position = last_position)) AS text
       FROM (
         SELECT last_position, entries, row_number() OVER running AS turn,
           sum(octet_length(entries) + ${CHECKPOINT_BYTES}) OVER running AS bytes
         FROM evidence.segments WHERE workspace_id = $1 AND last_position > $2 AND last_position <= $3
         WINDOW running AS (ORDER BY last_position ROWS UNBOUNDED PRECEDING) ORDER BY last_position LIMIT ${MAX_SEGMENTS}
       ) sized WHERE turn = 1 OR bytes < ${PAGE_BYTES} ORDER BY last_position`,
      [workspace_id, after, until],
    );
    const overtaken = await this.database.orm
      .getRepository(CutRow)
      .existsBy({ workspace_id, position: MoreThan(after) });
    // A gap in the export would look like tampering.
    if (overtaken) throw new Error('retention has overtaken an export');
    return Buffer.from([rows.at(-1)?.position ?? until, ...rows.map(({ text }) => text), ''].join('\n'));
  }
}
