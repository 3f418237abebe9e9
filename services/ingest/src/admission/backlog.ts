import { Wakeup } from '#libs/runtime';

/** The part of a queue that is kept for the workspaces which have not filled the rest. */
const RESERVED = 1 / 8;

/**
 * Estimates whose deliveries fill one of the broker's queues, as in a database outage. The gateway knows what it has
 * left there for each workspace, and the broker how much is there in all.
 */
export class Backlog {
  readonly grown = new Wakeup();
  private readonly held = new Map<string, number>();
  private freeBytes: number;

  constructor(private readonly maxBytes: number) {
    this.freeBytes = maxBytes;
  }

  get isEmpty(): boolean {
    return this.held.size === 0;
  }

  add(workspaceId: string, bytes: number): void {
    this.held.set(workspaceId, (this.held.get(workspaceId) ?? 0) + bytes);
    this.grown.call();
  }

  /** Takes what has left the queue from all workspaces alike. */
  measured(queuedBytes: number): void {
    this.freeBytes = this.maxBytes - queuedBytes;
    if (queuedBytes === 0) this.held.clear();
    const counted = [...this.held.values()].reduce((sum, bytes) => sum + bytes, 0);
    if (counted > queuedBytes) for (const [id, bytes] of this.held) this.held.set(id, (bytes * queuedBytes) / counted);
  }

  /** In the reserved part, a workspace may add only while it holds less than is free. */
  hasRoomFor(workspaceId: string): boolean {
    return this.freeBytes >= this.maxBytes * RESERVED || (this.held.get(workspaceId) ?? 0) < this.freeBytes;
  }
}
