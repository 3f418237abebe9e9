import { spawn } from 'node:child_process';
import { once } from 'node:events';
import which from 'which';
import type { ClaimedRun } from '#libs/api';
import { SECOND_MS } from '#libs/model';
import { CliError, EXIT } from '../shared/failure.js';
import { safe } from '../shared/output.js';

const KEPT_OUTPUT_BYTES = 1900;
const GRACE_MS = 5000;

export interface Exit {
  ok: boolean;
  /** Such as `exit status 3`. */
  how: string;
  /** The end of what it wrote. */
  output: string;
}

/** Any of Hookwell's other variables may hold a token or a password. */
function environmentOf(run: ClaimedRun, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^HOOKWELL_(?!URL$|WORKSPACE$)/i.test(name));
  return {
    ...Object.fromEntries(kept),
    HOOKWELL_RUN_ID: run.run_id,
    HOOKWELL_ROUTINE_ID: run.routine_id,
    HOOKWELL_ATTEMPT: String(run.attempt),
    // A sender chooses the type, and no variable can hold U+0000.
    HOOKWELL_EVENT_TYPE: run.event_type?.replaceAll('\0', '\ufffd') ?? '',
    HOOKWELL_CONTENT_TYPE: run.headers['content-type'] ?? '',
  };
}

function cannotRun(program: string, why: string | undefined): CliError {
  return new CliError(
    `Cannot run "${safe(program)}" (${why}). Give the program and each argument separately.`,
    EXIT.usage,
  );
}

/** Before any claim: a worker that is restarted with a mistyped command would use up the leases of one run after another. */
export async function assertRunnable([program = '']: readonly string[]): Promise<void> {
  if (!(await which(program, { nothrow: true }))) throw cannotRun(program, 'not found, or not executable');
}

/**
 * Gives the command the run's prompt, or its body if it was claimed without one. The command runs with no shell, and in
 * a process group of its own, so that stopping it also stops what it has started.
 */
export async function pipeRun(
  [program = '', ...args]: readonly string[],
  run: ClaimedRun,
  timeoutS: number,
  stop: AbortSignal,
): Promise<Exit> {
  const child = spawn(program, args, { env: environmentOf(run, process.env), detached: true });
  await once(child, 'spawn').catch(({ code }: NodeJS.ErrnoException) => {
    throw cannotRun(program, code);
  });
  const [exited, closed] = [once(child, 'exit'), once(child, 'close')];
  let output = Buffer.alloc(0);
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (chunk: Buffer) => (output = Buffer.concat([output, chunk]).subarray(-KEPT_OUTPUT_BYTES)));
    child[name].pipe(process[name], { end: false });
  }
  // A command need not read its input.
  child.stdin.on('error', () => undefined).end(run.prompt ?? Buffer.from(run.body_b64, 'base64'));

  const signalAll = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-child.pid!, signal);
    } catch {
      // They have all ended.
    }
  };
  let [timedOut, killer] = [false, undefined as NodeJS.Timeout | undefined];
  const end = (): void => {
    signalAll('SIGTERM');
    killer ??= setTimeout(signalAll, GRACE_MS, 'SIGKILL');
  };
  const timer = setTimeout(() => ((timedOut = true), end()), timeoutS * SECOND_MS);
  stop.addEventListener('abort', end);
  if (stop.aborted) end();
  const [code, signal] = (await exited) as [number | null, string | null];
  stop.removeEventListener('abort', end);
  clearTimeout(timer);
  clearTimeout(killer);
  if (killer) signalAll('SIGKILL');
  // Something that it left running may hold its output open for good.
  const cut = setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), SECOND_MS);
  await closed;
  clearTimeout(cut);
  child.stdout.unpipe();
  child.stderr.unpipe();
  const how = timedOut ? `timed out after ${timeoutS} s` : signal ? `ended by ${signal}` : `exit status ${code}`;
  return { ok: code === 0 && !timedOut, how, output: output.toString() };
}
