import type { ReactNode } from 'react';
import type { Routine } from '#libs/api';
import type { RoutineDefinition, Trigger } from '#libs/api/documents';
import { spelledOut } from '#libs/client';
import { describeFilter } from '#libs/model';
import { addressOf, factsOf, type Target, TARGET_KINDS } from '#libs/targets';
import { useNames } from '../session/catalog.js';
import { Facts } from '../ui/facts.js';
import { Badge, Outside } from '../ui/text.js';

export const TRIGGER_TITLES: Record<Trigger['type'], string> = {
  webhook: 'Webhook',
  subscription: "A source's events",
  schedule: 'Schedule',
  alert: 'Alerts',
};

export function When({ trigger }: { trigger: Trigger }): ReactNode {
  const nameOf = useNames();
  if (trigger.type === 'subscription') return nameOf(trigger.connection_id);
  if (trigger.type !== 'schedule') return trigger.type === 'webhook' ? 'Its own URL' : "Hookwell's alerts";
  return (
    <>
      <code>{trigger.cron}</code> <span className="muted">{trigger.timezone}</span>
    </>
  );
}

export function Where({ target }: { target: Target }): ReactNode {
  const address = addressOf(target);
  return address ? <Outside text={address} /> : TARGET_KINDS[target.type].title;
}

/** What each of the two ways to stop a routine does to its events. */
export const FLOW_WORDS = {
  onHold: 'New events are kept, and their runs queue until the hold ends.',
  paused: 'New events are ignored for good, and queued runs wait.',
};

export function RoutineState({
  routine: { accepted, proposal, active, hold, source_deleted },
}: {
  routine: Routine;
}): ReactNode {
  if (!accepted) return <Badge tone="info">proposed</Badge>;
  if (source_deleted) return <Badge tone="warn">source deleted</Badge>;
  if (!active)
    return (
      <span title={FLOW_WORDS.paused}>
        <Badge tone="plain">paused</Badge>
      </span>
    );
  if (hold)
    return (
      <span title={FLOW_WORDS.onHold}>
        <Badge tone="warn">on hold</Badge>
      </span>
    );
  return proposal ? <Badge tone="info">to review</Badge> : <Badge tone="good">active</Badge>;
}

/** Shows the settings that are given, so it serves for a whole routine and for a proposed change. */
export function Settings({ of }: { of: Partial<RoutineDefinition> }): ReactNode {
  const shown = spelledOut(of);
  const { trigger, event_type, filters, instruction, target, owner, concurrency, order_by, active, hold } = shown;
  const { name, transform, delay_s, debounce } = shown;
  const none = (value: unknown, words: string): ReactNode =>
    value !== undefined && <span className="muted">{words}</span>;
  const filterLines = filters?.map((filter, index) => (
    <div key={index}>
      <Outside text={describeFilter(filter)} />
    </div>
  ));
  return (
    <Facts
      of={{
        Name: name,
        'When to run': trigger && <When trigger={trigger} />,
        'Listed types':
          trigger?.type === 'subscription' &&
          (trigger.event_types ? <Outside text={trigger.event_types.join(', ')} /> : none(null, 'Any')),
        'Event type': event_type ? <Outside text={event_type} /> : none(event_type, 'Any'),
        Filters: filters?.length ? filterLines : none(filters, 'None'),
        Instruction: instruction ? <pre className="quoted whole">{instruction}</pre> : none(instruction, 'None'),
        Target: target && <Where target={target} />,
        ...Object.fromEntries(target ? factsOf(target) : []),
        Transform: transform ? <pre className="quoted whole">{transform}</pre> : none(transform, 'None'),
        Owner: owner ? `${owner.type} ${owner.id}` : none(owner, 'None'),
        'Runs at once': concurrency ?? none(concurrency, 'No limit of its own'),
        'In order by': typeof order_by === 'string' ? <Outside text={order_by} /> : none(order_by, 'Nothing'),
        Delay: delay_s ? `${delay_s} s` : none(delay_s, 'None'),
        Debounce: debounce ? `${debounce.wait_s} s` : none(debounce, 'None'),
        'Debounced by': typeof debounce?.by === 'string' && <Outside text={debounce.by} />,
        Paused: active !== undefined && (active ? 'No' : `Yes. ${FLOW_WORDS.paused}`),
        'On hold': hold !== undefined && (hold ? `Yes. ${FLOW_WORDS.onHold}` : 'No'),
      }}
    />
  );
}
