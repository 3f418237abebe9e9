/** What a chunk costs beside its bytes, so that a body sent a byte at a time is charged for what it holds. */
export const CHUNK_BYTES = 256;

/**
 * Bounds the memory of the bodies that are still arriving. Past the bound the oldest are shed, not the newest refused:
 * an honest upload is soon over, so stalled ones can keep nobody out.
 */
export class Uploads {
  private readonly open = new Map<() => void, number>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** Counts a chunk against the bound. `shed` aborts the upload, and also identifies it. */
  charge(shed: () => void, chunkBytes: number): void {
    this.open.set(shed, (this.open.get(shed) ?? 0) + chunkBytes + CHUNK_BYTES);
    this.bytes += chunkBytes + CHUNK_BYTES;
    for (const oldest of this.open.keys()) {
      if (this.bytes <= this.maxBytes) return;
      this.release(oldest);
      oldest();
    }
  }

  release(shed: () => void): void {
    this.bytes -= this.open.get(shed) ?? 0;
    this.open.delete(shed);
  }
}
