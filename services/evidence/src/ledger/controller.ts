import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { OnRequest } from '#libs/jetstream';
import { LEDGER_HEADS, LEDGER_READ, type Position, type Span } from '#libs/ledger';
import { LedgerReader } from './reader.js';

/** Where followers reclaim what AUDIT did not bring them. */
@Controller()
export class LedgerController {
  constructor(private readonly reader: LedgerReader) {}

  @OnRequest(LEDGER_HEADS)
  heads(@Payload() { after }: { after: string }): Promise<Span[]> {
    return this.reader.heads(after);
  }

  @OnRequest(LEDGER_READ)
  async read(@Payload() { wanted }: { wanted: Position[] }): Promise<Uint8Array> {
    return Buffer.from((await this.reader.readLines(wanted)).join('\n'));
  }
}
