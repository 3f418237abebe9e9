import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { loadRegexEngine, MAX_FILTER_DEPTH, MAX_FILTERS, OPERATOR_NAMES, OPERATORS } from '#libs/model';
import { useRead } from '../session/hooks.js';
import { useFieldProblem } from '../ui/field-problems.js';
import { Select, TextField, TextInput } from '../ui/fields.js';
import { useOnceTrue } from '../ui/once-true.js';
import type { DraftProps } from './draft.js';
import { EMPTY_ROW, type FilterDraft, isGroup } from './filter-draft.js';

const PLACES = [
  ['pointer', 'Field'],
  ['header', 'Header'],
  ['query', 'Query'],
] as const;

const GROUPS = [
  ['any', 'Any of'],
  ['all', 'All of'],
  ['not', 'None of'],
  ['some', 'Some item'],
] as const;

const PLACE_FIELDS: Partial<Record<FilterDraft['on'], { label: string; example: string }>> = {
  pointer: { label: 'Pointer', example: '/environment' },
  header: { label: 'Header', example: 'X-Environment' },
  query: { label: 'Parameter', example: 'shop' },
  some: { label: 'Pointer', example: '/items' },
};

const KINDS = (['text', 'number', 'true', 'false', 'null'] as const).map((kind) => [kind, kind] as const);
const YES_OR_NO = [
  ['true', 'yes'],
  ['false', 'no'],
] as const;
const OPERATOR_TITLES = OPERATOR_NAMES.map((name) => [name, OPERATORS[name].title] as const);
const EXAMPLES = { text: 'production', number: '42', list: 'paid, open' };

interface RowProps {
  /** Such as `2` or, inside a group, `2.1`. */
  number: string;
  filter: FilterDraft;
  edit: (fields: Partial<FilterDraft>) => void;
}

function Comparison({ number, filter: { op, kind, text }, edit }: RowProps): ReactNode {
  const { takes } = OPERATORS[op];
  const typed = takes === 'scalar' ? kind : takes;
  return (
    <>
      <Select
        aria-label={`Operator ${number}`}
        value={op}
        onChange={(to) => edit({ op: to })}
        options={OPERATOR_TITLES}
      />
      {(takes === 'scalar' || takes === 'boolean') && (
        <Select
          aria-label={`Kind ${number}`}
          value={takes === 'boolean' && kind !== 'false' ? 'true' : kind}
          onChange={(to) => edit({ kind: to })}
          options={takes === 'boolean' ? YES_OR_NO : KINDS}
        />
      )}
      {(typed === 'text' || typed === 'number' || typed === 'list') && (
        <TextInput
          aria-label={`Value ${number}`}
          placeholder={EXAMPLES[typed]}
          value={text}
          onChange={(to) => edit({ text: to })}
          mono
        />
      )}
    </>
  );
}

/** Where the API's document has a group's member. "None of" holds a single filter without a list. */
function memberPath(path: string, { on, members }: FilterDraft, index: number): string {
  if (on !== 'not') return `${path}.${on}.${index}`;
  return members.length === 1 ? `${path}.not` : `${path}.not.any.${index}`;
}

function FilterRow({ path, onRemove, ...props }: RowProps & { path: string; onRemove: () => void }): ReactNode {
  const { number, filter, edit } = props;
  const { on, members } = filter;
  const placeField = PLACE_FIELDS[on];
  const { group, message } = useFieldProblem({ label: `Filter ${number}`, path });
  return (
    <div className="filter" role="group" aria-label={`Filter ${number}`} {...group}>
      <div className="filter-row">
        <Select<FilterDraft['on']>
          aria-label={`Form ${number}`}
          value={on}
          onChange={(to) => edit({ on: to, members: members.length > 0 ? members : [EMPTY_ROW] })}
          options={number.split('.').length > MAX_FILTER_DEPTH ? PLACES : [...PLACES, ...GROUPS]}
        />
        {placeField && (
          <TextInput
            aria-label={`${placeField.label} ${number}`}
            placeholder={placeField.example}
            value={filter.place}
            onChange={(place) => edit({ place })}
            mono
          />
        )}
        {!isGroup(on) && <Comparison {...props} />}
      </div>
      <button type="button" className="icon" aria-label={`Remove filter ${number}`} onClick={onRemove}>
        <X />
      </button>
      {message}
      {isGroup(on) && (
        <div className="filter-members">
          <FilterRows
            prefix={`${number}.`}
            pathOf={(index) => memberPath(path, filter, index)}
            filters={members}
            onChange={(to) => edit({ members: to })}
          />
          <button type="button" onClick={() => edit({ members: [...members, EMPTY_ROW] })}>
            <Plus /> Add to group {number}
          </button>
        </div>
      )}
    </div>
  );
}

interface RowsProps {
  prefix: string;
  pathOf: (index: number) => string;
  filters: FilterDraft[];
  onChange: (filters: FilterDraft[]) => void;
}

function FilterRows({ prefix, pathOf, filters, onChange }: RowsProps): ReactNode {
  return filters.map((filter, index) => (
    <FilterRow
      key={index}
      number={`${prefix}${index + 1}`}
      path={pathOf(index)}
      filter={filter}
      edit={(fields) => onChange(filters.with(index, { ...filter, ...fields, saved: undefined }))}
      onRemove={() => onChange(filters.toSpliced(index, 1))}
    />
  ));
}

function hasRegex({ op, members }: FilterDraft): boolean {
  return op === 'regex' || members.some(hasRegex);
}

/** Fetches the engine once a row needs it. False until the filters can be checked and tried. */
export function useRegexEngine(filters: FilterDraft[]): boolean {
  const enabled = filters.some(hasRegex);
  const { data } = useRead(['regex engine'], () => loadRegexEngine().then(() => true), { fixed: true, enabled });
  return !enabled || data === true;
}

/** `children` stand beside the button that adds a filter. */
export function FilterFields({ draft, change, children }: DraftProps & { children: ReactNode }): ReactNode {
  const { filters, trigger, eventType } = draft;
  const showsType = useOnceTrue(eventType !== '') || trigger !== 'subscription';
  return (
    <>
      {showsType && (
        <TextField
          label="Event type"
          hint="* stands for any characters. With none, every type starts the routine."
          placeholder="deployment.*"
          value={eventType}
          onChange={(text) => change({ eventType: text })}
          mono
        />
      )}
      <div className="field">
        <strong>Filters</strong>
        <FilterRows
          prefix=""
          pathOf={(index) => `filters.${index}`}
          filters={filters}
          onChange={(to) => change({ filters: to })}
        />
        <small>
          All must match. A field is a JSON Pointer into{' '}
          {trigger === 'subscription' ? "the vendor's event" : "the event's data"}. Spaces around a value count only
          inside double quotes.
        </small>
        <div className="row">
          <button
            type="button"
            disabled={filters.length >= MAX_FILTERS}
            onClick={() => change({ filters: [...filters, EMPTY_ROW] })}
          >
            <Plus /> Add filter
          </button>
          {children}
        </div>
      </div>
    </>
  );
}
