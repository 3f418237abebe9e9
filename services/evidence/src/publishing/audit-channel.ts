import { Injectable } from '@nestjs/common';
import type { StoredMessage, StreamSpec } from '#libs/jetstream';
import { auditStream, auditSubject, type LedgerEntry } from '#libs/ledger';
import { ServiceContext } from '#libs/nest';
import type { Channel, Step } from './channel.js';

const ID = /^\{"specversion":"1\.0","id":"([\w-]+)"/;

/** Every entry, byte for byte, and without headers, which would slow the whole stream. */
@Injectable()
export class AuditChannel implements Channel {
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

  stepsFor(entries: readonly LedgerEntry[]): Step[] {
    return [
      {
        publish: entries.map((entry) => ({
          id: entry.event.id,
          subject: auditSubject(entry),
          data: Buffer.from(entry.line),
        })),
      },
    ];
  }
}
