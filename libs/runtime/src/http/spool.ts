import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Logger } from '../logger.js';
import { SpoolBudget } from './spool-budget.js';
import { CHUNK_BYTES } from './uploads.js';

const MIB = 2 ** 20;

/** A counter mode, so that reading can start anywhere. */
const CIPHER = 'aes-128-ctr';
const BLOCK_BYTES = 16;

const spooled = new SpoolBudget(2048 * MIB);
/** For the part of that which the temporary folder did not take. */
const unwritten = new SpoolBudget(256 * MIB);

const ignore = (): undefined => undefined;

/** The file has no name, so it is gone when it is closed or the process dies. */
async function openTemporaryFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `hookwell-body-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

function counterAt(position: number): Buffer {
  const counter = Buffer.alloc(BLOCK_BYTES);
  counter.writeUInt32BE(Math.floor(position / BLOCK_BYTES), BLOCK_BYTES - 4);
  return counter;
}

/** For the start of a process that takes large bodies. */
export async function warnIfCannotSpool(logger: Logger): Promise<void> {
  try {
    await (await openTemporaryFile()).close();
  } catch (error) {
    const problem = `${tmpdir()} cannot be written (${(error as NodeJS.ErrnoException).code})`;
    logger.warn(`${problem}, so large bodies wait in memory. Mount a volume there, or set TMPDIR.`);
  }
}

/**
 * A request's body in a temporary file, under a key that only this object has. If the folder is full or read-only, the
 * rest of the body stays in memory. Whoever is given one must close it.
 */
export class SpooledBody {
  length = 0;
  private readonly key = randomBytes(BLOCK_BYTES);
  private readonly cipher = createCipheriv(CIPHER, this.key, counterAt(0));
  private readonly file = openTemporaryFile();
  private written: Promise<unknown> = this.file.catch(ignore);
  /** The body is this many bytes of the file, and then `rest`. */
  private fileBytes = 0;
  private readonly rest: Buffer[] = [];

  /** `shed` is called if its room is needed before it is complete. */
  constructor(sender: string, shed: () => void) {
    spooled.open(this, sender, shed);
    unwritten.open(this, sender, shed);
  }

  /** Resolves when these chunks and all before them are stored. */
  append(chunks: Buffer[]): Promise<unknown> {
    const chunk = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
    this.length += chunk.length;
    this.written = this.written.then(() => this.store(chunk));
    spooled.charge(this, chunk.length);
    return this.written;
  }

  async complete(): Promise<this> {
    spooled.complete(this);
    unwritten.complete(this);
    await this.written;
    return this;
  }

  async read(start: number = 0, maxBytes: number = Infinity): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(Math.min(this.length - start, maxBytes));
    if (start < this.fileBytes) await this.readFile(buffer.subarray(0, this.fileBytes - start), start);
    let at = this.fileBytes - start;
    for (const chunk of this.rest) {
      if (at + chunk.length > 0 && at < buffer.length) chunk.copy(buffer, Math.max(at, 0), Math.max(-at, 0));
      at += chunk.length;
    }
    return buffer;
  }

  close(): void {
    spooled.release(this);
    unwritten.release(this);
    this.written
      .then(async () => {
        this.rest.length = 0;
        await (await this.file).close();
      })
      .catch(ignore);
  }

  private async store(chunk: Buffer): Promise<void> {
    if (this.rest.length === 0) {
      try {
        await (await this.file).writeFile(this.cipher.update(chunk));
        this.fileBytes += chunk.length;
        return;
      } catch {
        // Whatever is wrong with the folder, the sender may never send this body again.
      }
    }
    this.rest.push(chunk);
    unwritten.charge(this, chunk.length + CHUNK_BYTES);
  }

  /** Decrypts in place a MiB at a time, so that a body is never in memory twice. */
  private async readFile(into: Buffer, position: number): Promise<void> {
    const decipher = createDecipheriv(CIPHER, this.key, counterAt(position));
    decipher.update(Buffer.alloc(position % BLOCK_BYTES));
    const { bytesRead } = await (await this.file).read(into, 0, into.length, position);
    if (bytesRead < into.length) throw new Error('a spooled body is shorter than what was written');
    for (let at = 0; at < into.length; at += MIB) decipher.update(into.subarray(at, at + MIB)).copy(into, at);
  }
}
