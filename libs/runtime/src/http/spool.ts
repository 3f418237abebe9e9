import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SetupError } from '#libs/model';
import { SpoolBudget } from './spool-budget.js';

const budget = new SpoolBudget(2 * 2 ** 30);

/** The file has no name, so it is gone when it is closed or the process dies. */
async function openTemporaryFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `hookwell-body-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

/** For the start of a process that takes large bodies. */
export async function assertCanSpool(): Promise<void> {
  try {
    await (await openTemporaryFile()).close();
  } catch (cause) {
    const problem = `Large bodies wait in ${tmpdir()}, which cannot be written (${(cause as NodeJS.ErrnoException).code}).`;
    throw new SetupError(`${problem} Mount a volume there, or set TMPDIR.`, { cause });
  }
}

/** A request's body in a temporary file. Whoever is given one must close it. */
export class SpooledBody {
  length = 0;
  private readonly file = openTemporaryFile();
  private written: Promise<unknown> = this.file;

  /** `shed` is called if its room is needed before it is complete. */
  constructor(sender: string, shed: () => void) {
    budget.open(this, sender, shed);
  }

  /** Resolves when these chunks and all before them are in the file. */
  append(chunks: Buffer[]): Promise<unknown> {
    const chunk = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
    this.length += chunk.length;
    this.written = this.written.then(async () => (await this.file).writeFile(chunk));
    budget.charge(this, chunk.length);
    return this.written;
  }

  async complete(): Promise<this> {
    budget.complete(this);
    await this.written;
    return this;
  }

  async read(start: number = 0, maxBytes: number = Infinity): Promise<Buffer> {
    const buffer = Buffer.allocUnsafe(Math.min(this.length - start, maxBytes));
    const { bytesRead } = await (await this.file).read(buffer, 0, buffer.length, start);
    if (bytesRead < buffer.length) throw new Error('a spooled body is shorter than what was written');
    return buffer;
  }

  close(): void {
    budget.release(this);
    // A failed write has been reported to whoever appended.
    const ignore = (): void => undefined;
    this.written
      .catch(ignore)
      .then(async () => (await this.file).close())
      .catch(ignore);
  }
}
