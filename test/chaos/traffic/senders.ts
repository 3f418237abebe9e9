import { pause } from '#libs/runtime';
import type { Random } from '../random.js';
import type { Replica } from '../system/replica.js';
import { type Answer, eventId, post, type Signed, type Source } from './source.js';

const RETRY_MS = 500;
const ORDER_KEYS = 8;

export interface SentEvent extends Signed {
  id: string;
  /** What its runs are ordered by. */
  key: number;
  /** It was answered 2xx, or was sent once at a time when that must be enough. */
  owed: boolean;
  answers: Answer[];
}

export interface Sending {
  /** The only gateway that it tries. */
  gateway?: Replica;
  /** As GitHub does: whatever the answer, it never comes again. */
  once?: boolean;
  /** No copy of it comes once it has had its 200, and it brings no copy of another. */
  unrepeated?: boolean;
  padding?: number;
}

/** Post numbered events to both gateways. Some race a copy of themselves, and some come again later. */
export class Senders {
  readonly events: SentEvent[] = [];
  repeats = 0;
  /** How the steady flow sends. */
  manner: Sending = {};
  private readonly repeatable: SentEvent[] = [];
  private readonly open = new Set<Promise<void>>();

  constructor(
    private readonly source: Source,
    private readonly gateways: Replica[],
    private readonly random: Random,
    private readonly ended: AbortSignal,
  ) {}

  /** Sends steadily until `until` aborts, and resolves when every request has had its last answer. */
  async flow(perSecond: number, until: AbortSignal): Promise<void> {
    while (!until.aborted) {
      this.send(this.manner);
      await pause(1000 / perSecond, until);
    }
    await Promise.all(this.open);
  }

  send({ gateway, once = false, unrepeated = false, padding = 0 }: Sending = {}): SentEvent {
    const random = this.random.about(this.events.length);
    const [id, key] = [eventId(this.events.length), random.below(ORDER_KEYS)];
    const text = 'é'.repeat(random.below(200)) + random.text(padding);
    const signed = this.source.sign(id, { key: `key-${key}`, padding: text });
    const event: SentEvent = { id, key, ...signed, owed: once, answers: [] };
    const gateways = gateway ? [gateway] : this.gateways;
    const first = random.below(2);
    this.events.push(event);
    this.track(this.deliver(event, gateways, first, once));
    if (!unrepeated) this.repeatable.push(event);
    if (once || unrepeated || gateway || !random.oneIn(3)) return event;
    this.repeats++;
    this.track(this.deliver(random.oneIn(2) ? event : random.pick(this.repeatable), gateways, first + 1, true));
    return event;
  }

  private async deliver(event: SentEvent, gateways: Replica[], first: number, once: boolean): Promise<void> {
    for (let turn = first; !this.ended.aborted; turn++) {
      const gateway = gateways[turn % gateways.length]!;
      const answer = await post(gateway.url + this.source.path, event);
      event.answers.push(answer);
      event.owed ||= answer.status === 200;
      if (once || answer.status === 200) return;
      await pause(RETRY_MS, this.ended);
    }
  }

  private track(delivery: Promise<void>): void {
    this.open.add(delivery);
    void delivery.then(() => this.open.delete(delivery));
  }
}
