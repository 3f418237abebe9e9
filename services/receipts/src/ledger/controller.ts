import { Readable } from 'node:stream';
import { Controller, StreamableFile } from '@nestjs/common';
import type { Answer, SetAsideMessage } from '#libs/api';
import { JetStreamClient } from '#libs/jetstream';
import { type ExportFrame, type ExportRange, LEDGER_EXPORT, LEDGER_EXPORT_PAGE, LEDGER_KEY } from '#libs/ledger';
import { SET_ASIDE_LIST } from '#libs/messages';
import { refuse } from '#libs/model';
import { hidesDigest, type Member, Operation, Refused, Who } from '#libs/rest';

@Controller()
export class LedgerController {
  constructor(private readonly evidence: JetStreamClient) {}

  @Operation('readLedgerKey')
  async key(): Promise<Answer<'readLedgerKey'>> {
    return { public_key: await this.evidence.ask<string>(LEDGER_KEY, {}) };
  }

  @Operation('listSetAside')
  async setAside(): Promise<Answer<'listSetAside'>> {
    return { set_aside: await this.evidence.askAny<SetAsideMessage[]>(SET_ASIDE_LIST, {}) };
  }

  @Operation('exportLedger')
  async export(@Who() who: Member): Promise<StreamableFile> {
    const { workspace } = who;
    if ([...workspace.connections.values()].some((source) => hidesDigest(who, source)))
      throw new Refused(
        refuse('forbidden', "the ledger has masked bodies' digests, so this needs the permission body.unmask"),
      );
    const frame = await this.evidence.ask<ExportFrame>(LEDGER_EXPORT, { workspace_id: workspace.id });
    return new StreamableFile(Readable.from(this.pages(frame), { highWaterMark: 2 }), { type: 'application/jsonl' });
  }

  private async *pages({ workspace_id, after, until, start, end }: ExportFrame): AsyncGenerator<Uint8Array | string> {
    if (start) yield `${start}\n`;
    while (after < until) {
      const range: ExportRange = { workspace_id, after, until };
      const page = await this.evidence.ask<Uint8Array>(LEDGER_EXPORT_PAGE, range);
      const textAt = page.indexOf(0x0a) + 1;
      after = Number(Buffer.from(page.subarray(0, textAt)).toString());
      yield page.subarray(textAt);
    }
    yield `${end}\n`;
  }
}
