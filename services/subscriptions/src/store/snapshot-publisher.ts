import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { type Change, configBucket, type Head, HEAD_KEY, type HoldsSecrets, keyOf } from '#libs/config';
import { Broker, type Bucket, decodeJson } from '#libs/jetstream';
import { SetupError } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { nextBeatMs, pause } from '#libs/runtime';
import { EventStore } from './event-store.js';

const CHECK_EVERY_MS = 2000;
const PATIENCE_MS = 3000;
const PAGE_SIZE = 128;

/** Keeps the CONFIG bucket up to date with the event store, also after the broker has lost data. */
@Injectable()
export class SnapshotPublisher {
  private readonly bucket: Bucket;
  private readonly inTurn = pLimit(1);
  private waitingRound?: Promise<void>;

  constructor(
    private readonly store: EventStore,
    private readonly broker: Broker,
    private readonly context: ServiceContext,
  ) {
    this.bucket = configBucket(broker, context.settings);
  }

  async start(): Promise<void> {
    const { lifetime } = this.context;
    await lifetime.persist('publishing the configuration', () => this.publish());
    lifetime.loop('publishing the configuration', async (signal) => {
      await pause(nextBeatMs(CHECK_EVERY_MS), await this.broker.link(signal));
      await this.broker.link(signal);
      if (!signal.aborted) await this.publish();
    });
  }

  /** Resolves when every live service has every stored change. */
  async enforce(): Promise<void> {
    const deadlineMs = performance.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await this.nextRound();
      } catch (error) {
        if (performance.now() > deadlineMs) throw error;
        // Most likely another replica is publishing the same changes.
        await pause(5 + Math.random() * 20);
      }
    }
  }

  /** Writes share the next publication and its wait for the readers. One under way may lack their events. */
  private nextRound(): Promise<void> {
    this.waitingRound ??= this.publish(() => (this.waitingRound = undefined)).then((seq) =>
      this.bucket.awaitWatchers(seq),
    );
    return this.waitingRound;
  }

  /** Gives the sequence of the bucket's head. */
  private publish(onBegin?: () => void): Promise<number> {
    const { stream } = this.bucket;
    return this.inTurn(async () => {
      onBegin?.();
      let { lastSeq } = await stream.state().catch(() => stream.ensure('user').then(() => stream.state()));
      const stored = await this.bucket.get(HEAD_KEY);
      // Only now, so that this replica knows at least as much as whoever wrote the bucket up to `lastSeq`.
      await this.store.catchUp();
      const head: Head = { version: this.store.state.version, origin: this.store.origin };
      const published = stored ? decodeJson<Head>(stored.data) : { ...head, version: 0 };
      if (published.origin !== head.origin || published.version > head.version) {
        throw new SetupError(
          'The broker holds the state of another database, or of a later copy of this one. Use the matching database, ' +
            "or stop Hookwell and delete the broker's HOOKWELL streams, which are then made again from this one.",
        );
      }
      if (stored && published.version === head.version) return stored.seq;
      const changes = this.store.changesSince(published.version);
      for (let start = 0; start < changes.length; start += PAGE_SIZE)
        lastSeq = await this.bucket.putAll(await this.entriesOf(changes.slice(start, start + PAGE_SIZE)), lastSeq);
      return this.bucket.put(HEAD_KEY, JSON.stringify(head), lastSeq);
    });
  }

  /** An entity goes into the bucket with its sealed secrets. */
  private async entriesOf(changes: Change[]): Promise<[key: string, value: string][]> {
    const holders = changes.filter(({ entity }) => (entity as HoldsSecrets | null)?.secret_refs?.length);
    const secrets = await this.store.secretsOf(holders.map(keyOf));
    return changes.map((change) => {
      const [key, sealed] = [keyOf(change), secrets.get(keyOf(change))];
      return [key, JSON.stringify(sealed ? { ...change, entity: { ...change.entity, sealed } } : change)];
    });
  }
}
