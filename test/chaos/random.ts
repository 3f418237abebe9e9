import { createHash, hash } from 'node:crypto';

/** Choices that depend only on the seed and on how many were made before. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  /** A series of its own, which others' choices do not shift. */
  about(topic: string | number): Random {
    return new Random(`${this.seed} ${topic}`);
  }

  /** From 0 up to, but without, `limit`. */
  below(limit: number): number {
    return hash('sha256', `${this.seed} ${this.drawn++}`, 'buffer').readUInt32BE() % limit;
  }

  /** Text that hardly compresses, so that it fills a queue. */
  text(length: number): string {
    const bytes = createHash('shake128', { outputLength: length }).update(`${this.seed} ${this.drawn++}`);
    return bytes.digest('base64').slice(0, length);
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }
}
