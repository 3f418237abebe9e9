import type { Command } from 'commander';
import { signInUrl } from '#libs/api';
import { connect } from '../shared/client.js';
import { consoleAddress } from '../shared/console-address.js';
import { jsonOption, note, print, printJson } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';

export function define(command: Command): void {
  command
    .description("Print a link that signs a browser in with this command's token. It works once, within an hour.")
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(async (options: TargetOptions & { json?: boolean }) => {
      const client = connect(options);
      const made = await client.call('createSignInCode', {});
      const url = signInUrl(await consoleAddress(client), client.target.workspaceId, made);
      if (options.json) return printJson({ url, expires_at: made.expires_at });
      print(url);
      note('Open it in a browser. It works once, within an hour.');
    });
}
