import { type ReactNode, useState } from 'react';
import { stringifyJson } from '#libs/model';
import type { Action } from '../session/hooks.js';
import { Notice } from './notice.js';

export function pick<Value>(value: Value, names: readonly (keyof Value)[]): Partial<Value> {
  return Object.fromEntries(names.map((name) => [name, value[name]])) as Partial<Value>;
}

/** The edits that differ from what is stored. */
export function differing<Value>(edits: Partial<Value>, stored: Value): Partial<Value> {
  const names = Object.keys(edits) as (keyof Value)[];
  return pick(
    edits as Value,
    names.filter((name) => stringifyJson(edits[name] ?? null) !== stringifyJson(stored[name] ?? null)),
  );
}

export interface Conflict<Stored> {
  /** The query for a save. The API answers 409 if the stored version is another. */
  seen: { version: string };
  /** Only the fields that someone else has changed since the editing began. */
  changed?: { Before: Partial<Stored>; Now: Partial<Stored> };
  /** Goes on from this state, or from the present one, as if the editing had begun there. */
  rebase: (onto?: Stored) => void;
}

/** Remembers what was stored when the editing began. A change to anything but `fields` is no conflict. */
export function useConflict<Stored extends { version: string }>(
  stored: Stored,
  fields: readonly (keyof Stored)[],
  isEditing: boolean = true,
): Conflict<Stored> {
  const [base, setBase] = useState(stored);
  if (!isEditing && base.version !== stored.version) setBase(stored);
  const now = differing(pick(stored, fields), base);
  const names = Object.keys(now) as (keyof Stored)[];
  const changed = names.length > 0 ? { Before: pick(base, names), Now: now } : undefined;
  return { seen: { version: (changed ? base : stored).version }, changed, rebase: (onto = stored) => setBase(onto) };
}

interface BeforeAndAfterProps<Value> {
  /** By title. */
  of: Record<string, Value>;
  show: (value: Value) => ReactNode;
}

export function BeforeAndAfter<Value>({ of, show }: BeforeAndAfterProps<Value>): ReactNode {
  return (
    <div className="columns">
      {Object.entries(of).map(([title, value]) => (
        <div key={title} className="field" role="group" aria-label={title}>
          <strong>{title}</strong>
          {show(value)}
        </div>
      ))}
    </div>
  );
}

interface ConflictProps<Stored> {
  conflict: Conflict<Stored>;
  /** The save. While it is under way, the change that shows may be its own. */
  action: Action;
  show: (fields: Partial<Stored>) => ReactNode;
}

function bringIntoView(element: Element | null): void {
  element?.scrollIntoView({ block: 'center' });
}

/** Shows what someone else has changed. Saving is refused until the user has chosen to go on. */
export function ConflictNotice<Stored>({
  conflict: { changed, rebase },
  action,
  show,
}: ConflictProps<Stored>): ReactNode {
  if (!changed || action.isPending) return null;
  const keep = (): void => {
    rebase();
    action.reset();
  };
  return (
    <div
      role="group"
      aria-label="Changed elsewhere"
      aria-live="polite"
      ref={action.isError ? bringIntoView : undefined}
    >
      <Notice tone="warn">
        <div className="stack">
          <strong>This was changed elsewhere while you were editing.</strong>
          <BeforeAndAfter of={changed} show={show} />
          <p>To save your edits on top of that, keep them and save again.</p>
          <div className="row">
            <button type="button" onClick={keep}>
              Keep my edits
            </button>
          </div>
        </div>
      </Notice>
    </div>
  );
}
