import { type ReactNode, useState } from 'react';
import type { Routine } from '#libs/api';
import { DAY_MS, formatInstant, HOUR_MS } from '#libs/model';
import { CountedDialog } from '../receipts/counted-dialog.js';
import { Opens } from '../ui/dialog.js';
import { SelectField } from '../ui/fields.js';
import { Notice } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { ActionButton } from '../ui/toasts.js';
import { FLOW_WORDS } from './words.js';

const SPANS = [
  [String(HOUR_MS), 'the last hour'],
  [String(DAY_MS), 'the last day'],
  [String(7 * DAY_MS), 'the last 7 days'],
  [String(30 * DAY_MS), 'the last 30 days'],
] as const;

function BackfillDialog({
  routine: { routine_id, hold },
  onClose,
}: {
  routine: Routine;
  onClose: () => void;
}): ReactNode {
  const [nowMs] = useState(Date.now);
  const [span, setSpan] = useState(String(DAY_MS));
  const since = formatInstant(nowMs - Number(span));
  return (
    <CountedDialog
      title="Start runs for past events?"
      verb="Start"
      done="started"
      selection={since}
      onClose={onClose}
      step={(client, more) => client.call('backfillRuns', { body: { routine_id, since, ...more } })}
    >
      <SelectField
        label="Events of"
        hint="Those that match the routine as it is saved now, and have had no run."
        value={span}
        onChange={setSpan}
        options={SPANS}
      />
      {hold && <Notice tone="info">The routine is on hold, so the runs will queue until the hold ends.</Notice>}
    </CountedDialog>
  );
}

/** A pause outweighs a hold, so ending one of the two does not always let runs go. */
function flowInWords({ active, hold }: Pick<Routine, 'active' | 'hold'>): string {
  if (!active) return `${hold ? 'Paused and on hold' : 'Paused'}. ${FLOW_WORDS.paused}`;
  return hold ? `On hold. ${FLOW_WORDS.onHold}` : 'Events start runs, and queued runs go out.';
}

export function FlowPanel({ routine }: { routine: Routine }): ReactNode {
  const { routine_id, active, hold, trigger } = routine;
  const toggle = (
    body: { active?: boolean; hold?: boolean },
    label: string,
    done: string,
    primary: boolean,
  ): ReactNode => (
    <ActionButton
      className={primary ? 'primary' : undefined}
      act={(client) => client.call('changeRoutine', { routine_id, body }).then(() => done)}
    >
      {label}
    </ActionButton>
  );
  return (
    <Panel title="Flow">
      {(hold || !active) && <Notice tone="warn">{flowInWords(routine)}</Notice>}
      <div className="switches">
        <p>
          <strong>Hold keeps events.</strong>{' '}
          <span className="muted">Their runs queue, and go out when the hold ends.</span>
        </p>
        {toggle({ hold: !hold }, hold ? 'End hold' : 'Hold', flowInWords({ active, hold: !hold }), hold)}
        <p>
          <strong>Pause drops events.</strong>{' '}
          <span className="muted">
            They are ignored, and resuming starts no run for them. Runs that were already queued wait.
          </span>
        </p>
        {toggle({ active: !active }, active ? 'Pause' : 'Resume', flowInWords({ active: !active, hold }), !active)}
        {trigger.type === 'subscription' && (
          <>
            <p>
              <strong>Backfill catches up.</strong>{' '}
              <span className="muted">
                It starts runs for stored events that match now.
                {!active && ' A paused routine takes none: resume it, then backfill what it ignored.'}
              </span>
            </p>
            <Opens label="Backfill…" disabled={!active}>
              {(close) => <BackfillDialog routine={routine} onClose={close} />}
            </Opens>
          </>
        )}
      </div>
    </Panel>
  );
}
