import { Injectable } from '@nestjs/common';
import { Intake } from '#libs/messages';

/** How many turns a batch waits for new connections, so that a flood of them cannot hold it back. */
const MAX_ACCEPTING_TURNS = 64;

/**
 * Makes a batch of the requests that arrive in one turn of the event loop. They are all read, then all verified and
 * matched, then sent to INTAKE as one frame. Taking each through every step by itself costs about a sixth more CPU,
 * because reading a socket pushes the other steps' code out of the processor's caches.
 */
@Injectable()
export class Turns {
  private reading?: Promise<void>;
  private hasAccepted = false;

  constructor(private readonly intake: Intake) {}

  noteAccepted(): void {
    this.hasAccepted = true;
  }

  /** Resolves when this turn's sockets have been read and the waiting connections accepted. It waits for nothing else. */
  untilRead(): Promise<void> {
    return (this.reading ??= new Promise((resolve) => this.endTurn(resolve, MAX_ACCEPTING_TURNS)));
  }

  /**
   * Node accepts one connection in each turn. If every turn also worked on a batch, a busy gateway would accept about a
   * dozen a second, and new senders would time out in the queue. So a batch waits for a turn that accepts none.
   */
  private endTurn(resolve: () => void, turnsLeft: number): void {
    setImmediate(() => {
      const mayHaveMore = this.hasAccepted;
      this.hasAccepted = false;
      if (mayHaveMore && turnsLeft > 0) return this.endTurn(resolve, turnsLeft - 1);
      this.reading = undefined;
      resolve();
    });
    // Node runs all that waited for the first callback before it calls the second.
    setImmediate(() => this.intake.flush());
  }
}
