import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { MAX_FILTERS } from '#libs/api/documents';
import { Select, TextField, TextInput } from '../ui/fields.js';
import type { DraftProps, FilterDraft } from './draft.js';

const KINDS = [
  ['text', 'is text'],
  ['number', 'is number'],
  ['true', 'is true'],
  ['false', 'is false'],
  ['null', 'is null'],
] as const;

interface RowProps {
  number: number;
  filter: FilterDraft;
  onChange: (filter?: FilterDraft) => void;
}

function FilterRow({ number, filter, onChange }: RowProps): ReactNode {
  return (
    <div className="filter-row">
      <TextInput
        aria-label={`Pointer ${number}`}
        placeholder="/environment"
        value={filter.pointer}
        onChange={(pointer) => onChange({ ...filter, pointer })}
        mono
      />
      <Select
        aria-label={`Kind ${number}`}
        value={filter.kind}
        onChange={(kind) => onChange({ ...filter, kind })}
        options={KINDS}
      />
      {filter.kind === 'text' || filter.kind === 'number' ? (
        <TextInput
          aria-label={`Value ${number}`}
          placeholder={filter.kind === 'text' ? 'production' : '42'}
          value={filter.text}
          onChange={(text) => onChange({ ...filter, text })}
          mono
        />
      ) : (
        <span />
      )}
      <button type="button" className="icon" aria-label={`Remove filter ${number}`} onClick={() => onChange()}>
        <X />
      </button>
    </div>
  );
}

/** `children` stand beside the button that adds a filter. */
export function FilterFields({ draft, change, children }: DraftProps & { children: ReactNode }): ReactNode {
  const { filters, trigger, eventType } = draft;
  return (
    <>
      {(trigger !== 'subscription' || eventType !== '') && (
        <TextField
          label="Event type"
          hint="With none, every type starts the routine."
          placeholder="deployment.completed"
          value={eventType}
          onChange={(text) => change({ eventType: text })}
          mono
        />
      )}
      <div className="field">
        <strong>Filters</strong>
        {filters.map((filter, index) => (
          <FilterRow
            key={index}
            number={index + 1}
            filter={filter}
            onChange={(to) => change({ filters: to ? filters.with(index, to) : filters.toSpliced(index, 1) })}
          />
        ))}
        <small>
          All must match. Each is a JSON Pointer into{' '}
          {trigger === 'subscription' ? "the vendor's event" : "the event's data"}, and the value that must be there.
        </small>
        <div className="row">
          <button
            type="button"
            disabled={filters.length >= MAX_FILTERS}
            onClick={() => change({ filters: [...filters, { pointer: '', kind: 'text', text: '' }] })}
          >
            <Plus /> Add filter
          </button>
          {children}
        </div>
      </div>
    </>
  );
}
