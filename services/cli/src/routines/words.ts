import type { Routine, RoutineWithSecrets } from '#libs/api';
import type { RoutineDefinition, Trigger } from '#libs/api/documents';
import { consequencesOf, spelledOut } from '#libs/client';
import { describeFilter } from '#libs/model';
import { addressOf, factsOf, type Target } from '#libs/targets';
import type { Catalog } from '../shared/catalog.js';
import { type Cell, formatFacts, note, printFacts, quoted, safe } from '../shared/output.js';

export function stateOf({ accepted, active, hold, proposal, source_deleted }: Routine): string {
  if (!accepted) return 'proposed';
  if (source_deleted) return 'source deleted';
  const states = [!active && 'paused', hold && 'on hold', active && !hold && 'active', proposal && 'change proposed'];
  return states.filter(Boolean).join(', ');
}

export function triggerInWords(trigger: Trigger, catalog: Catalog): string {
  if (trigger.type === 'schedule') return `${trigger.cron} (${trigger.timezone})`;
  if (trigger.type !== 'subscription') return trigger.type === 'webhook' ? 'its own URL' : 'alerts';
  return [catalog.sourceName(trigger), trigger.event_types?.join(', ')].filter(Boolean).join(': ');
}

export function targetInWords(target: Target): string {
  return addressOf(target) ?? target.type;
}

/** With `none`, a field that is cleared is shown as that. It covers every field, since a person accepts what it shows. */
function settingFacts(settings: Partial<RoutineDefinition>, catalog: Catalog, none: string | null): [string, Cell][] {
  const { trigger, filters, owner, target, delay_s, debounce } = settings;
  const orNone = (value: Cell): Cell => (value === null ? none : value);
  return [
    ['Name', settings.name],
    ['Trigger', trigger && triggerInWords(trigger, catalog)],
    ['Event type', orNone(settings.event_type)],
    ['Filters', filters?.length === 0 ? none : null],
    ...(filters ?? []).map((filter): [string, Cell] => ['Filter', describeFilter(filter)]),
    ['Owner', orNone(owner && `${owner.type} ${owner.id}`)],
    ['Target', target && targetInWords(target)],
    ...(target ? factsOf(target) : []),
    ['Concurrency', orNone(settings.concurrency)],
    ['Ordered by', orNone(settings.order_by)],
    ['Delay', typeof delay_s === 'number' ? `${delay_s} s` : orNone(delay_s)],
    ['Debounce', orNone(debounce && `${debounce.wait_s} s`)],
    ['Debounced by', debounce?.by],
  ];
}

/** All that a person must see before accepting. */
function describeProposal({ proposal, accepted }: Routine, catalog: Catalog): string {
  if (!proposal) return '';
  const { changes, proposed_by, proposed_at, proposal_id } = proposal;
  const heading = `${accepted ? 'A change' : 'This routine'} was proposed by "${proposed_by.name}" at ${proposed_at}`;
  const facts = settingFacts(changes, catalog, 'none');
  if (changes.active !== undefined && (accepted || !changes.active))
    facts.push(['Paused', changes.active ? 'no' : 'yes']);
  if (changes.hold !== undefined) facts.push(['On hold', changes.hold ? 'yes' : 'no']);
  if (changes.instruction !== undefined) facts.push(['Instruction', changes.instruction ? '' : 'none']);
  if (changes.transform === null) facts.push(['Transform', 'none']);
  const lines = [
    safe(`${heading} (${proposal_id}).`),
    formatFacts(facts, '  '),
    changes.instruction && quoted(changes.instruction, '  '),
    changes.transform && `  Transform\n${quoted(changes.transform, '  ')}`,
  ];
  return lines.filter(Boolean).join('\n');
}

export function describeRoutine(stored: Routine, catalog: Catalog): string {
  const routine = stored.proposal ? spelledOut(stored) : stored;
  const consequences = stored.proposal && consequencesOf(stored).join('\n');
  const facts: [string, Cell][] = [
    ['Routine', routine.routine_id],
    ['State', routine.hold && !routine.accepted ? 'proposed, on hold' : stateOf(routine)],
    ...settingFacts(routine, catalog, null),
    ['URL', routine.url && `${routine.url}${routine.has_secret ? '' : ' (no secret yet)'}`],
  ];
  const instruction = routine.instruction && `Instruction\n${quoted(routine.instruction, '  ')}`;
  const transform = routine.transform && `Transform\n${quoted(routine.transform, '  ')}`;
  return [formatFacts(facts), instruction, transform, describeProposal(routine, catalog), consequences]
    .filter(Boolean)
    .join('\n\n');
}

/** The URL is repeated with its secret, since a sender needs both. */
export function printSecrets({ url, secret, target_secret }: Partial<RoutineWithSecrets>, indent = ''): void {
  if (!secret && !target_secret) return;
  const facts = [
    ['URL:', secret && url],
    ['Secret:', secret],
    ['Target secret:', target_secret],
  ] as const;
  printFacts(facts, indent);
  if (secret) note(`${indent}The sender signs with the secret. It is shown only now.`);
  if (target_secret) note(`${indent}The target verifies with the target secret. It is shown only now.`);
}
