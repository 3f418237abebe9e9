import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { SetAsideMessage } from '#libs/api';
import { Broker, OnQueue, OnRequest, Stream, workThroughChunked } from '#libs/jetstream';
import { bulkIntakeStream, decodeFrame, frameBytes, intakeStream, SET_ASIDE_LIST, type Verdicts } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { Hold } from '../held/hold.js';
import { Publishers } from '../publishing/publishers.js';
import { LedgerWriter } from './ledger-writer.js';
import { SetAside } from './set-aside.js';
import { Tally } from './tally.js';

@Controller()
export class AdmissionController {
  private readonly tally: Tally;

  constructor(
    private readonly writer: LedgerWriter,
    private readonly hold: Hold,
    private readonly publishers: Publishers,
    private readonly setAside: SetAside,
    private readonly broker: Broker,
    database: Database,
    context: ServiceContext,
  ) {
    this.tally = new Tally(context);
    const admit = (frames: Uint8Array[]): Promise<void> => this.admit(frames);
    setAside.readmitWith(admit);
    // One replica reads the bulk queue, because the chunks of a frame must all come to the same reader.
    const bulk = new Stream(broker, bulkIntakeStream(context.settings));
    context.lifetime.loop(`reading ${bulk.spec.name}`, async (signal) => {
      const read = (term: AbortSignal): Promise<void> => workThroughChunked(bulk, term, frameBytes, admit);
      await database.lead(`read ${bulk.spec.name}`, await broker.link(signal), read);
    });
  }

  /** A fault of the database throws, and the frames come again. A fault of one frame or fact stops no other. */
  @OnQueue('intake', intakeStream, frameBytes)
  async admit(@Payload() frames: Uint8Array[]): Promise<void> {
    const batches = [];
    for (const frame of frames) {
      const batch = decodeFrame(frame);
      if (batch) batches.push({ frame, ...batch });
      else await this.setAside.keep(frame, []);
    }
    const startedAtMs = performance.now();
    const { verdicts, entries } = await this.writer.commit(batches);
    this.tally.commits.since(startedAtMs);
    for (const batch of batches) {
      const { id, replyTo, facts, frame } = batch;
      const reply: Verdicts = { batch_id: id, verdicts: verdicts.splice(0, facts.length) };
      if (reply.verdicts.some(({ outcome }) => outcome === 'held')) await this.hold.keep(batch, reply.verdicts);
      const unsound = facts.filter((_, index) => reply.verdicts[index]!.outcome === 'set_aside');
      if (unsound.length > 0) await this.setAside.keep(frame, unsound);
      this.broker.publish(replyTo, JSON.stringify(reply));
    }
    this.publishers.announce(entries);
  }

  @OnRequest(SET_ASIDE_LIST)
  listSetAside(): Promise<SetAsideMessage[]> {
    return this.setAside.list();
  }
}
