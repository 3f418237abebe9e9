import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import build from '@jitl/quickjs-wasmfile-release-sync';
import { encodeEvent, textOf } from './event.js';
import { MemoryImage } from './memory-image.js';
import { PRELUDE } from './prelude.js';
import { decodeResult } from './result.js';
import { failure, type TransformFailure, type TransformInput, type TransformResult } from './types.js';

const WASM_PAGE_BYTES = 65_536;
/** The least that the engine's build accepts. */
const INITIAL_BYTES = 16 * 2 ** 20;
const STACK_BYTES = 256 * 1024;

const MAX_LOGS = 50;
const MAX_MESSAGE_LENGTH = 1000;

const FILE_NAME = 'transform.js';
const LINE = /transform\.js:(\d+)/;

const wasmModule = new WebAssembly.Module(
  readFileSync(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

type Settled = { value: QuickJSHandle; error?: undefined } | { error: QuickJSHandle };

/**
 * One transform in a WebAssembly instance of its own, whose only ways out are the three functions that the prelude gets.
 * Every run starts from the same image of its memory. That also frees what a run allocated, so no handle is disposed.
 */
export class Sandbox {
  private readonly mark = randomUUID();
  private readonly runner: QuickJSHandle;
  private loaded?: { transform: QuickJSHandle; image: MemoryImage };
  private input?: TransformInput;
  private logs?: string[];
  private hasCrashed = false;

  private constructor(
    readonly code: string,
    readonly memoryBytes: number,
    private readonly memory: WebAssembly.Memory,
    private readonly context: QuickJSContext,
  ) {
    context.runtime.setMaxStackSize(STACK_BYTES);
    const host = [
      context.newString(this.mark),
      context.newFunction('readText', () => context.newString(JSON.stringify(textOf(this.input!)))),
      context.newFunction('random', () => context.newNumber(Math.random())),
      context.newFunction('log', (line) => this.log(line)),
    ];
    this.runner = context
      .callFunction(context.evalCode(PRELUDE, 'hookwell').unwrap(), context.undefined, host)
      .unwrap();
  }

  /** The engine's own memory limit cannot count in WebAssembly, so the instance's maximum is the limit. */
  static async create(code: string, memoryBytes: number): Promise<Sandbox> {
    const wasmMemory = new WebAssembly.Memory({
      initial: INITIAL_BYTES / WASM_PAGE_BYTES,
      maximum: memoryBytes / WASM_PAGE_BYTES,
    });
    // The package's types describe its CommonJS form, where the build is one `default` deeper.
    const variant = newVariant(build as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory });
    return new Sandbox(code, memoryBytes, wasmMemory, (await newQuickJSWASMModuleFromVariant(variant)).newContext());
  }

  /** Memory that has grown never shrinks, so only dropping the sandbox gives it back. */
  get isReusable(): boolean {
    return this.loaded !== undefined && !this.hasCrashed && !this.hasGrown;
  }

  private get hasGrown(): boolean {
    return this.memory.buffer.byteLength > INITIAL_BYTES;
  }

  /** Has no limit of time. With null it only loads the code. */
  run(input: TransformInput | null): TransformResult {
    try {
      const result = this.load() ?? (input ? this.call(input) : { status: 'cancelled' });
      return this.logs ? { ...result, logs: this.logs } : result;
    } catch (error) {
      // The engine was left in the middle of a call, as when it runs out of the thread's stack before its own.
      this.hasCrashed = true;
      if (error instanceof RangeError) return failure('InternalError: stack overflow');
      return this.hasGrown ? this.outOfMemory() : failure('the JavaScript engine could not finish it');
    } finally {
      this.input = this.logs = undefined;
    }
  }

  private load(): TransformFailure | undefined {
    if (this.loaded) return undefined;
    const { context } = this;
    const exports = this.settle(context.evalCode(this.code, FILE_NAME, { type: 'module' }));
    if ('status' in exports) return exports;
    const transform = context.getProp(exports, 'default');
    if (context.typeof(transform) !== 'function') {
      return failure('it must export a function: export default (event) => ({ body: event.data })');
    }
    this.loaded = { transform, image: new MemoryImage(this.memory) };
    return undefined;
  }

  private call(input: TransformInput): TransformResult {
    const { context } = this;
    const { transform, image } = this.loaded!;
    image.restore();
    this.input = input;
    const { json, hasMarks } = encodeEvent(input, this.mark);
    const values = [transform, context.newString(json), hasMarks ? context.true : context.false];
    const encoded = this.settle(context.callFunction(this.runner, context.undefined, values));
    if ('status' in encoded) return encoded;
    return context.typeof(encoded) === 'string'
      ? decodeResult(context.getString(encoded), input)
      : { status: 'cancelled' };
  }

  /** The value, or what its promise gives once nothing is left to run. */
  private settle(result: Settled): QuickJSHandle | TransformFailure {
    if (result.error) return this.failureOf(result.error);
    const { context } = this;
    if (context.runtime.hasPendingJob()) context.runtime.executePendingJobs();
    const state = context.getPromiseState(result.value);
    if (state.type === 'pending') return failure('it waits for a promise that nothing can settle');
    return state.type === 'fulfilled' ? state.value : this.failureOf(state.error);
  }

  private failureOf(handle: QuickJSHandle): TransformFailure {
    const thrown: unknown = this.context.dump(handle);
    const { name, message, stack } = Object(thrown) as Record<string, unknown>;
    // Without the memory for an error, the engine throws null.
    if (message === 'out of memory' || (this.hasGrown && !thrown)) return this.outOfMemory();
    const isError = typeof name === 'string' && typeof message === 'string';
    const text = isError ? `${name}: ${message}` : `it threw ${this.context.getString(handle)}`;
    const line = typeof stack === 'string' ? LINE.exec(stack)?.[1] : undefined;
    return failure(text.slice(0, MAX_MESSAGE_LENGTH), line ? Number(line) : undefined);
  }

  private outOfMemory(): TransformFailure {
    return failure(`it passed the memory limit of ${this.memoryBytes / 2 ** 20} MiB`);
  }

  private log(line: QuickJSHandle): void {
    this.logs ??= [];
    // A slice would keep the whole string in memory, and this makes a copy.
    if (this.logs.length < MAX_LOGS)
      this.logs.push(structuredClone(this.context.getString(line).slice(0, MAX_MESSAGE_LENGTH)));
  }
}
