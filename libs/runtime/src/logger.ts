import type { DestinationStream, Logger } from 'pino';

export type { Logger };

interface LoggedError {
  type: string;
  message: string;
  code?: unknown;
  stack?: string;
  cause?: LoggedError;
}

/** Only these fields: a driver's error also carries the statement's parameters and the failing row. */
function describeError(error: unknown): LoggedError {
  if (!(error instanceof Error)) return { type: typeof error, message: String(error) };
  const { name, message, stack, code, cause } = error as NodeJS.ErrnoException;
  return { type: name, message, code, stack, cause: cause === undefined ? undefined : describeError(cause) };
}

/** Takes JSON log lines and writes them to stdout for people. */
async function readableOutput(): Promise<NodeJS.WritableStream> {
  const { build } = await import('pino-pretty');
  return build({
    sync: true,
    singleLine: true,
    translateTime: 'SYS:HH:MM:ss',
    ignore: 'pid,hostname',
    colorize: process.stdout.isTTY && !process.env.NO_COLOR,
  });
}

/** Logs JSON lines, or readable ones when stdout is a terminal. */
export async function createLogger(level: string, output?: DestinationStream): Promise<Logger> {
  // Loaded here, so that a command which logs nothing starts sooner.
  const { destination, pino } = await import('pino');
  output ??= process.stdout.isTTY ? await readableOutput() : destination({ sync: true });
  return pino({ level, serializers: { err: describeError } }, output);
}
