import type { Command } from 'commander';
import { type Role, ROLES } from '#libs/model';
import { choose } from '../shared/choose.js';
import { connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { commandInWorkspace, note, print, printJson, safe } from '../shared/output.js';
import { withRole } from '../shared/roles.js';
import { parseTime } from '../shared/values.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';

async function list(options: Options): Promise<void> {
  const answer = await connect(options).call('listTokens', {});
  printList(options, answer, {
    headings: ['NAME', 'ROLE', 'MADE', 'BY', 'EXPIRES', 'TOKEN'],
    rows: answer.tokens.map(({ name, role, created_at, made_by, expires_at, token_id }) => [
      name,
      role,
      created_at,
      made_by,
      expires_at ?? 'never',
      token_id,
    ]),
    empty: `No tokens yet. "${commandInWorkspace('tokens add NAME --role ROLE')}" makes one.`,
  });
}

async function add(name: string, options: Options & { role: Role; expires?: string }): Promise<void> {
  const made = await connect(options).call('createToken', {
    body: { name, role: options.role, expires_at: options.expires },
  });
  if (options.json) return printJson(made);
  print(made.token);
  note(`Made "${safe(made.name)}", ${made.token_id}. The token is shown only now; it goes in HOOKWELL_TOKEN.`);
}

async function remove(wanted: string, options: Options & Confirmable): Promise<void> {
  const client = connect(options);
  const { tokens } = await client.call('listTokens', {});
  const { token_id, name } = choose('token', wanted, tokens, (token) => ({ id: token.token_id, name: token.name }));
  await confirm(options, `The token "${name}" will stop working at once.`);
  printDone(options, await client.call('deleteToken', { token_id }), `Revoked "${name}".`);
}

export function define(command: Command): void {
  listVerb(command, 'list tokens').action(list);
  withRole(verb(command, 'add <name>', 'make a token, and print it once'), ROLES)
    .alias('create')
    .option('--expires <time>', 'end it after this long (12h, 90d), or at this day or time', (text) =>
      parseTime(text, Date.now(), 1),
    )
    .action(add);
  verb(command, 'remove <token>', 'revoke a token, by its name or id')
    .alias('revoke')
    .addOption(yesOption())
    .action(remove);
}
