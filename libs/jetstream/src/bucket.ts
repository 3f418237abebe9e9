import { AckPolicy } from 'nats';
import { pause, within } from '#libs/runtime';
import type { Broker } from './broker.js';
import { consume } from './consumers.js';
import { deleteDurable } from './durables.js';
import { Stream } from './stream.js';
import { surveyConsumers } from './survey.js';
import { temporary } from './temporaries.js';

const WATCHER = 'hookwell reader';
const MAX_PUTS = 1000;
const CHECK_EVERY_MS = 1250;

/** How long a watcher may go on trusting what it holds after a check, and so how long a writer waits for it at most. */
export const WATCH_LEASE_MS = 4000;

export interface Watcher {
  entry(key: string, value: Uint8Array): void;
  /** The watcher has been given all that the bucket held at this `performance.now()`. */
  caughtUp(asOfMs: number): void;
}

/**
 * A JetStream key-value bucket with one writer at a time, who can wait until every live watcher has a write.
 * Each live watcher has a consumer on the bucket, whose acks say how far it has read.
 */
export class Bucket {
  readonly stream: Stream;
  private readonly prefix: string;

  constructor(broker: Broker, name: string, replicas: number) {
    this.prefix = `$KV.${name}.`;
    this.stream = new Stream(broker, { name: `KV_${name}`, subjects: `${this.prefix}>`, kind: 'bucket', replicas });
  }

  async get(key: string): Promise<{ seq: number; data: Uint8Array } | undefined> {
    return this.stream.find({ last_by_subj: this.prefix + key });
  }

  /** With `afterSeq`, fails unless that is still the bucket's last write, which fences off a writer that was frozen. */
  async put(key: string, value: string, afterSeq?: number): Promise<number> {
    // After a lost tail, nats-server 2.9 acks and then hides a message whose sequence it remembers as deleted.
    for (let attempt = 0; attempt < MAX_PUTS; attempt++) {
      const seq = await this.stream.store(this.prefix + key, value, afterSeq);
      if (await this.stream.find({ seq })) return seq;
      if (afterSeq !== undefined) afterSeq = seq;
    }
    throw new Error(`${this.stream.spec.name} does not keep what it is given`);
  }

  /** As a `put` of each entry in turn, and on one server without a round trip for each. Gives the bucket's last sequence. */
  async putAll(entries: readonly (readonly [key: string, value: string])[], afterSeq: number): Promise<number> {
    // A broken chain makes nats-server 2.15.1 stop a replicated stream on every node, with "critical write error".
    const chained = this.stream.spec.replicas > 1 ? [] : entries;
    const messages = chained.map(([key, value]) => ({ subject: this.prefix + key, data: value }));
    const seqs = await this.stream.storeChain(messages, afterSeq);
    const kept = await Promise.all(seqs.map((seq) => this.stream.find({ seq })));
    let lastSeq = seqs.at(-1) ?? afterSeq;
    for (const [key, value] of entries.filter((_entry, index) => !kept[index]))
      lastSeq = await this.put(key, value, lastSeq);
    return lastSeq;
  }

  /** Resolves when each watcher either has the write at `seq` or has stopped trusting what it holds. */
  async awaitWatchers(seq: number): Promise<void> {
    const deadlineMs = performance.now() + WATCH_LEASE_MS;
    for (let delayMs = 1; performance.now() < deadlineMs; delayMs = Math.min(delayMs * 2, 100)) {
      if (
        await within(
          deadlineMs - performance.now(),
          this.allHave(seq).catch(() => false),
        )
      )
        return;
      await pause(delayMs);
    }
  }

  private async allHave(seq: number): Promise<boolean> {
    const { consumers, unreachable } = await surveyConsumers(this.stream);
    if (unreachable.length === 0)
      return consumers.every(({ config, ack_floor }) => config.description !== WATCHER || ack_floor.stream_seq >= seq);
    // Its node is down, and its watcher may not know yet. Once the lease is over, it need not hold up later writes.
    await pause(WATCH_LEASE_MS);
    for (const name of unreachable) deleteDurable(this.stream, name).catch(() => undefined);
    return false;
  }

  /** Gives every key's value, then each change, until `link` aborts. It throws if it may have missed one. */
  async watch(link: AbortSignal, watcher: Watcher): Promise<void> {
    let received = 0;
    let check = { atMs: 0, due: Infinity };
    const settle = (): void => {
      if (received >= check.due) watcher.caughtUp(check.atMs);
    };
    const config = temporary({ description: WATCHER, ack_policy: AckPolicy.Explicit });
    // The checks below notice a lost consumer, so heartbeats can be rare.
    const options = { prefetch: 256, signal: link, heartbeatMs: 2500 };
    const consumption = await consume(this.stream, config, options, (message) => {
      if (message.info.deliverySequence !== ++received || message.redelivered) throw new Error('a change was missed');
      watcher.entry(message.subject.slice(this.prefix.length), message.data);
      settle();
      message.ack();
    });
    try {
      while (!consumption.over.aborted) {
        const atMs = performance.now();
        const { delivered, num_pending } = await consumption.info();
        check = { atMs, due: delivered.consumer_seq + num_pending };
        if (!consumption.over.aborted) settle();
        await pause(CHECK_EVERY_MS, consumption.over);
      }
      await consumption.ended;
    } finally {
      await consumption.stop();
    }
  }
}
