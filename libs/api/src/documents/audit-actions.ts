import { accept, type AuditDetails, type Decision, refuse } from '#libs/model';

/** Every action that is audited, by the kind of thing that it is done to. */
export const AUDIT_ACTIONS = {
  bodies: ['read', 'search', 'erase'],
  connection: ['create', 'update', 'delete'],
  held: ['release', 'discard'],
  kek: ['replace', 'rewrap'],
  member: ['create', 'update', 'delete'],
  operator_token: ['replace'],
  relay: ['register'],
  replies: ['read'],
  routine: ['create', 'update', 'propose', 'accept', 'reject', 'secret', 'target_secret', 'delete'],
  runs: ['retry', 'cancel', 'replay', 'backfill'],
  sender: ['define', 'delete'],
  session: ['start', 'end'],
  subscriber: ['create', 'delete'],
  token: ['create', 'delete'],
  webhook: ['configure', 'delete'],
  workspace: ['create', 'delete'],
} as const;

type Kind = keyof typeof AUDIT_ACTIONS;

export type AuditAction = { [Each in Kind]: `${Each}.${(typeof AUDIT_ACTIONS)[Each][number]}` }[Kind];

/** What a service may record. So no action can be missing from the table, and with that from the filter. */
export type Audited = AuditDetails & { action: AuditAction };

/** The actions that a filter such as `routine,bodies.erase` means. A kind stands for all of its actions. */
export function actionsNamed(filter: string): Decision<string[]> {
  const actions = new Set<string>();
  for (const name of filter.split(',').map((each) => each.trim())) {
    const [, kind = '', verb = '*'] = /^(\w+)(?:\.(.+))?$/.exec(name) ?? [];
    if (!Object.hasOwn(AUDIT_ACTIONS, kind))
      return refuse('invalid', `action must start with one of: ${Object.keys(AUDIT_ACTIONS).join(', ')}`);
    const all = AUDIT_ACTIONS[kind as Kind].map((each) => `${kind}.${each}`);
    if (verb !== '*' && !all.includes(name))
      return refuse('invalid', `action must be ${kind}, or one of: ${all.join(', ')}`);
    for (const action of verb === '*' ? all : [name]) actions.add(action);
  }
  return accept([...actions]);
}
