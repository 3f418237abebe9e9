/**
 * A stream confirms one connection's messages in order. So when one is confirmed before an earlier one, the earlier
 * went to a leader that was lost, and there is no use in waiting for its time-out.
 */
export class Overtaking {
  /** Fails each unconfirmed write, oldest first. */
  private readonly waiting = new Set<(error: unknown) => void>();

  /** Settles as the write does, unless a later one is confirmed first. */
  watch<Confirmation>(write: Promise<Confirmation>): Promise<Confirmation> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      void write
        .then((confirmation) => {
          if (this.waiting.has(reject)) this.failBefore(reject);
          resolve(confirmation);
        }, reject)
        .finally(() => this.waiting.delete(reject));
    });
  }

  private failBefore(confirmed: (error: unknown) => void): void {
    for (const fail of this.waiting) {
      this.waiting.delete(fail);
      if (fail === confirmed) return;
      fail(new Error('a later message was confirmed first'));
    }
  }
}
