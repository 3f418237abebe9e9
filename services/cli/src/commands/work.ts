import { type Command, Option } from 'commander';
import type { Owner } from '#libs/api/documents';
import { type RunHandler, USUAL_LEASE_S, Worker } from '#libs/client';
import { stopSignal } from '#libs/runtime';
import { assertRunnable, pipeRun } from '../runs/command.js';
import { runLine } from '../runs/lines.js';
import { routineIdOf } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { note } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { numberOption } from '../shared/values.js';

interface Options extends TargetOptions {
  routine?: string;
  agent?: string;
  channel?: string;
  input: 'prompt' | 'body';
  timeout: number;
  concurrency: number;
  lease: number;
}

function ownerOf({ agent, channel }: Options): Owner | undefined {
  if (agent) return { type: 'agent', id: agent };
  return channel ? { type: 'channel', id: channel } : undefined;
}

async function work(command: string[], options: Options): Promise<void> {
  const owner = ownerOf(options);
  if (!options.routine && !owner) {
    throw new CliError('Say whose runs to take, with --routine, --agent or --channel.', EXIT.usage);
  }
  if (command[0] === '') throw new CliError('The command is empty.', EXIT.usage);
  await assertRunnable(command);
  const handle: RunHandler = async (run, dropped) => {
    const startedAtMs = performance.now();
    const { ok, how, output } = await pipeRun(command, run, options.timeout, dropped);
    const status = ok ? 'succeeded' : 'failed';
    note(runLine(run, dropped.aborted ? 'stopped' : `${status} (${how})`, startedAtMs));
    return { status, detail: `${how}\n${output}`.trimEnd() };
  };
  const client = connect(options);
  const routine_id = await routineIdOf(client, options.routine);
  const worker = new Worker(
    client,
    { routine_id, owner, lease_s: options.lease, prompt: options.input === 'prompt' },
    handle,
    { concurrency: options.concurrency, graceMs: 0, log: (message) => note(message) },
  );
  const stop = stopSignal();
  // Each command's output is piped to these.
  for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);
  note('Waiting for runs. Ctrl-C stops.');
  await worker.run(stop);
}

export function define(command: Command): void {
  command
    .description(
      "Claim the runs of routines with a pull target, and start the command for each with the run's prompt or body on stdin. " +
        'Exit status 0 means that the run succeeded. The command gets HOOKWELL_RUN_ID and no token, but it is not ' +
        'sandboxed: it can read whatever you can.',
    )
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments; no shell reads them')
    .option('--routine <routine>', "take this routine's runs, by name or id; a worker's token needs the id")
    .option('--agent <id>', "take the runs of this agent's routines")
    .addOption(new Option('--channel <id>', "take the runs of this channel's routines").conflicts('agent'))
    .addOption(
      new Option('--input <what>', "stdin: the prompt for an agent, or the event's own bytes for a script")
        .choices(['prompt', 'body'])
        .default('prompt'),
    )
    .addOption(
      numberOption('--timeout <seconds>', 'stop the command and fail the run after this long', {
        least: 1,
        most: 604_800,
        usual: 900,
      }),
    )
    .addOption(
      numberOption('--concurrency <count>', 'how many commands may run at once', { least: 1, most: 64, usual: 1 }),
    )
    .addOption(
      numberOption('--lease <seconds>', 'how long a run stays with this worker if it goes silent', {
        least: 1,
        most: 3600,
        usual: USUAL_LEASE_S,
      }),
    )
    .addOption(workspaceOption())
    .action(work);
}
