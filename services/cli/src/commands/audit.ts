import type { Command } from 'commander';
import { actorInWords, auditLines } from '#libs/model';
import { connect } from '../shared/client.js';
import { each } from '../shared/repeats.js';
import { addPaging, type PageOptions, pageOf } from '../shared/values.js';
import { apiCommand, type Options, printList } from '../shared/verbs.js';

async function list(options: Options & PageOptions & { action?: string[] }): Promise<void> {
  const query = { ...pageOf(options), action: options.action?.join() };
  const page = await connect(options).call('listAuditEvents', { query });
  printList(options, page, {
    headings: ['TIME', 'ACTION', 'OF', 'BY', 'ROLE'],
    rows: page.audit_events.map(({ occurred_at, action, name, actor }) => [
      occurred_at,
      action,
      name,
      actorInWords(actor),
      actor.role,
    ]),
    details: page.audit_events.map(auditLines),
    empty: `Nothing ${options.action ? 'of that kind ' : ''}was done in that time.`,
  });
}

export function define(command: Command): void {
  addPaging(apiCommand(command))
    .option(
      '--action <action>',
      'only this, such as bodies.erase, or a kind such as routine; may be repeated',
      each(String),
    )
    .action(list);
}
