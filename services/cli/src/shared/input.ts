import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Secret } from '#libs/model';
import { MAX_SECRET_BYTES } from '#libs/secrets';
import { CliError, EXIT } from './failure.js';

/** Secrets never come from arguments, which other users and the shell's history can see. */
export const SECRET_VARIABLE = 'HOOKWELL_SECRET';

/** Reads a stream to its end, but stops as soon as it is too long. */
export async function readBounded(input: AsyncIterable<Buffer>, maxBytes: number, what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of input) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new CliError(`${what} is too long.`, EXIT.usage);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function asSecret(text: string, advice: string = ''): Secret {
  if (text === '') throw new CliError(`The secret is empty.${advice}`, EXIT.usage);
  if (Buffer.byteLength(text) > MAX_SECRET_BYTES) throw new CliError('The secret is too long.', EXIT.usage);
  return new Secret(text);
}

/** All of stdin, less one final line end, and less the byte order mark that some editors save. */
export async function secretFromStdin(adviceIfEmpty?: string): Promise<Secret> {
  const bytes = await readBounded(process.stdin, MAX_SECRET_BYTES + '\r\n'.length, 'The secret');
  if (!isUtf8(bytes)) throw new CliError('The secret is not UTF-8 text.', EXIT.usage);
  return asSecret(new TextDecoder().decode(bytes).replace(/\r?\n$/, ''), adviceIfEmpty);
}

/** Undefined if it is unset or empty. */
export function readVariable(name: string): string | undefined {
  // An environment file that was saved on Windows leaves its carriage return here.
  return (Object.hasOwn(process.env, name) && process.env[name]?.replace(/\r?\n$|\r$/, '')) || undefined;
}

export function secretFromEnvironment(name: string = SECRET_VARIABLE): Secret | undefined {
  const text = readVariable(name);
  return text === undefined ? undefined : asSecret(text);
}

/** Asks at the terminal. A pasted PEM block is read to its last line. */
export function ask(question: string, { hidden = false } = {}): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true, prompt: question, historySize: 0 });
  if (hidden) process.stderr.write(question);
  else terminal.prompt();

  return new Promise<string>((resolve, reject) => {
    const lines: string[] = [];
    terminal.on('line', (line) => {
      lines.push(line.trim());
      if (!lines[0]?.includes('-----BEGIN') || line.includes('-----END')) resolve(lines.join('\n'));
    });
    // Ctrl-C and Ctrl-D both close it.
    terminal.on('close', () => reject(new CliError('Cancelled.', EXIT.interrupted)));
  }).finally(() => {
    terminal.close();
    if (hidden) process.stderr.write('\n');
  });
}

/** From the environment, else from a hidden prompt at a terminal, else from stdin. */
export async function readSecret(question: string): Promise<Secret> {
  const given = secretFromEnvironment();
  if (given) return given;
  if (process.stdin.isTTY) return asSecret(await ask(`${question} (hidden): `, { hidden: true }));
  return secretFromStdin(` Pipe it in, or set ${SECRET_VARIABLE}.`);
}

export const VARIABLE_NAME = /^[A-Za-z_]\w{0,127}$/;
