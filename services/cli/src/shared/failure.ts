import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { SetupError } from '#libs/model';
import { note } from './output.js';

export const EXIT = { failed: 1, usage: 2, unreachable: 3, interrupted: 130 } as const;

/** An expected failure. Its message is shown without a stack. */
export class CliError extends Error {
  override readonly name = 'CliError';

  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

/** Refuses the command's arguments. */
export function misuse(message: string): never {
  throw new CliError(message, EXIT.usage);
}

/** Tells the user, and returns the exit code. */
export function reportFailure(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  note(`error: ${describeFailure(error)}`);
  if (error instanceof Error && error.name === 'InputError') return EXIT.usage;
  return error instanceof CliError ? error.exitCode : EXIT.failed;
}

export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A system call's error, such as a folder that cannot be written, names its cause and its path.
  const expected =
    error instanceof CliError ||
    error instanceof SetupError ||
    ['ApiError', 'InputError'].includes(error.name) ||
    'syscall' in error;
  return expected ? error.message : (error.stack ?? inspect(error));
}
