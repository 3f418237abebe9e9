import { Argument, type Command } from 'commander';
import { CliError, EXIT } from '../shared/failure.js';
import type { LocalFile } from '../shared/local-file.js';
import { print } from '../shared/output.js';
import { resolveTarget } from '../shared/target.js';

const FIELDS: (keyof LocalFile)[] = [
  'gateway_url',
  'api_url',
  'runs_url',
  'metrics_url',
  'nats_url',
  'workspace_id',
  'token',
];

export function define(command: Command): void {
  command
    .description('Print one value of the installation that "up" runs on this machine.')
    .addArgument(new Argument('<field>', 'the value to print').choices(FIELDS))
    .action((field: keyof LocalFile) => {
      const { local } = resolveTarget({});
      if (!local) throw new CliError('local.json is not used inside a run, or for another HOOKWELL_URL.', EXIT.usage);
      print(local[field]);
    });
}
