import type { Command } from 'commander';
import { ROUTES } from '#libs/api';
import { fileOf, readPresent } from '../apply/export.js';
import { formatYaml } from '../apply/yaml-file.js';
import { connect } from '../shared/client.js';
import { consoleAddress } from '../shared/console-address.js';
import { print, printJson } from '../shared/output.js';
import { apiCommand, type Options } from '../shared/verbs.js';

export function define(command: Command): void {
  apiCommand(command)
    .description('Write to stdout a file that "apply" reads as no change. It names a variable in place of each secret.')
    .action(async (options: Options) => {
      const client = connect(options);
      const file = fileOf(await readPresent(client));
      if (options.json) return printJson(file);
      // Editors that use the YAML language server complete and check the file by this line.
      print(`# yaml-language-server: $schema=${await consoleAddress(client)}${ROUTES.readFileSchema.path}`);
      print(formatYaml(file).slice(0, -1));
    });
}
