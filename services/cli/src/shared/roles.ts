import { type Command, Option } from 'commander';
import { type Role, ROLE_SUMMARIES } from '#libs/model';
import { formatTable } from './output.js';

/** Adds a required `--role`, and says in the help what each role may do. */
export function withRole(command: Command, roles: readonly Role[]): Command {
  const summaries = roles.map((role) => [role, ROLE_SUMMARIES[role]]);
  return command
    .addOption(new Option('--role <role>', 'what it may do').choices(roles).makeOptionMandatory())
    .addHelpText('after', `\nRoles:\n${formatTable(summaries, '  ')}`);
}
