const PAGE_BYTES = 4096;
const EMPTY_PAGE = Buffer.alloc(PAGE_BYTES);

/**
 * The engine's build puts its static data first, then a stack of 5 MiB, then the heap. The stack holds nothing between
 * calls, so most of it is left out. Check these two when the engine is upgraded.
 */
const STATIC_BYTES = 128 * 1024;
const BEFORE_HEAP = 5 * 2 ** 20;

/** A copy of everything that QuickJS knows. Putting it back is many times quicker than making a new context. */
export class MemoryImage {
  private readonly statics: Uint8Array;
  private readonly heap: Uint8Array;

  constructor(private readonly memory: WebAssembly.Memory) {
    const bytes = new Uint8Array(memory.buffer);
    // The allocator writes a header after its last block, so nothing beyond the last written page is in use.
    let end = bytes.length;
    while (EMPTY_PAGE.equals(bytes.subarray(end - PAGE_BYTES, end))) end -= PAGE_BYTES;
    this.statics = bytes.slice(0, STATIC_BYTES);
    this.heap = bytes.slice(BEFORE_HEAP, end);
  }

  restore(): void {
    const bytes = new Uint8Array(this.memory.buffer);
    bytes.set(this.statics);
    bytes.set(this.heap, BEFORE_HEAP);
  }
}
