import { Injectable } from '@nestjs/common';
import { Intake } from '#libs/messages';

/**
 * Makes a batch of the requests that arrive in one turn of the event loop. They are all read, then all verified and
 * matched, then sent to INTAKE as one frame. Taking each through every step by itself costs about a sixth more CPU,
 * because reading a socket pushes the other steps' code out of the processor's caches.
 */
@Injectable()
export class Turns {
  private reading?: Promise<void>;

  constructor(private readonly intake: Intake) {}

  /** Resolves when this turn's sockets have been read. It waits for no further request. */
  untilRead(): Promise<void> {
    return (this.reading ??= new Promise((resolve) => {
      setImmediate(() => {
        this.reading = undefined;
        resolve();
      });
      // Node runs all that waited for the first callback before it calls the second.
      setImmediate(() => this.intake.flush());
    }));
  }
}
