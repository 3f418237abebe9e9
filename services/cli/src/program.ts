import { Command } from 'commander';
import { COMMANDS } from './commands/index.js';
import { reportFailure } from './shared/failure.js';
import { commandName } from './shared/output.js';
import { refuseRepeats } from './shared/repeats.js';
import { VERSION } from './shared/version.js';

function epilogue(): string {
  return `
"${commandName()} COMMAND --help" shows a command's options. Most take --json and --workspace.
It talks to the "up" on this machine, unless HOOKWELL_URL and HOOKWELL_TOKEN name another server.
Exit codes: 0 done, 1 refused or failed, 2 wrong arguments or input, 3 server unreachable, 130 cancelled.`;
}

/** Only the command that `args` choose is loaded and given its options. */
export async function programFor(args: string[]): Promise<Command> {
  const program = new Command('hookwell')
    .description('A gateway for incoming webhooks: verified, admitted once, never lost.')
    .version(VERSION)
    .showHelpAfterError('(--help shows how it is used)')
    .addHelpText('after', epilogue)
    .exitOverride();
  const chosen = args.find((arg) => arg !== 'help' && !arg.startsWith('-'));
  for (const [heading, group] of Object.entries(COMMANDS)) {
    for (const [name, [summary, load]] of Object.entries(group)) {
      const command = program.command(name).description(summary).summary(summary).helpGroup(`${heading}:`);
      if (name === chosen || name === `${chosen}s`) (await load()).define(command);
    }
  }
  program.commandsGroup('Help:').helpCommand(true);
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  refuseRepeats(program);
  return program;
}

/** Runs one command line, and gives its exit code. */
export async function runCli(args: string[]): Promise<number> {
  try {
    await (await programFor(args)).parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    return reportFailure(error);
  }
}
