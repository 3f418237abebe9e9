import { Injectable } from '@nestjs/common';
import type { StoredMessage, StreamSpec } from '#libs/jetstream';
import { auditStream, auditSubject, type LedgerEntry } from '#libs/ledger';
import { ServiceContext } from '#libs/nest';
import type { Channel, Draft, Publication } from './channel.js';

const ID = /^\{"specversion":"1\.0","id":"([\w-]+)"/;

/** What the stream stores beside an entry: its subject, sequence, time and checksum. */
const MESSAGE_BYTES = 128;

/** Every entry, byte for byte, and without headers, which would slow the whole stream. */
@Injectable()
export class AuditChannel implements Channel<Draft & Publication> {
  readonly stream: StreamSpec;

  constructor(context: ServiceContext) {
    this.stream = auditStream(context.settings);
  }

  idOf({ data }: StoredMessage): string | undefined {
    return ID.exec(Buffer.from(data.subarray(0, 256)).toString())?.[1];
  }

  filterFor(workspaceId: string): string {
    return this.stream.subjects.replace('>', `${workspaceId}.>`);
  }

  draftsOf(entry: LedgerEntry): (Draft & Publication)[] {
    const data = Buffer.from(entry.line);
    return [{ id: entry.event.id, subject: auditSubject(entry), data, bytes: data.length + MESSAGE_BYTES }];
  }

  render(drafts: (Draft & Publication)[]): Promise<Publication[]> {
    return Promise.resolve(drafts);
  }
}
