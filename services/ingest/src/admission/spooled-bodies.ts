import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { SpooledBody } from '#libs/runtime';

const MEDIUM_BYTES = 2 * 2 ** 20;

/**
 * Brings spooled bodies into memory a few at a time. That bounds the gateway's memory, and between two large bodies
 * the event loop is free for small ones. Medium bodies have turns of their own, so they never wait for a large one.
 */
@Injectable()
export class SpooledBodies {
  private readonly medium = pLimit(8);
  private readonly large = pLimit(1);

  /** Closes `body`. Its turn ends when `use` calls `done`, or else when `use` ends. */
  inTurn<Result>(body: SpooledBody, use: (bytes: Buffer, done: () => void) => Promise<Result>): Promise<Result> {
    const limit = body.length > MEDIUM_BYTES ? this.large : this.medium;
    return new Promise((resolve) => {
      const start = (done: () => void): void => {
        const bytes = body.read().finally(() => body.close());
        resolve(bytes.then((read) => use(read, done)).finally(done));
      };
      void limit(() => new Promise<void>(start));
    });
  }
}
