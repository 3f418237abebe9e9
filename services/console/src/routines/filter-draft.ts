import {
  childrenOf,
  type Condition,
  conditionOf,
  type Filter,
  formatOperand,
  isCondition,
  OPERANDS,
  type Operator,
  OPERATORS,
  parseOperand,
  type PlaceKind,
  placeOf,
} from '#libs/model';

export type GroupKind = 'any' | 'all' | 'not' | 'some';

/** One row of the editor. It keeps what was typed for the other forms, so that changing `on` back loses nothing. */
export interface FilterDraft {
  on: PlaceKind | GroupKind;
  /** The pointer, or the name of the header or the parameter. */
  place: string;
  op: Operator;
  /** The value's JSON type, for the operators that take any. */
  kind: 'text' | 'number' | 'true' | 'false' | 'null';
  text: string;
  members: FilterDraft[];
  /** The stored filter, until the row is edited. It is sent back exactly, spaces and all. */
  saved?: Filter | undefined;
}

export const EMPTY_ROW: FilterDraft = { on: 'pointer', place: '', op: 'eq', kind: 'text', text: '', members: [] };

export function isGroup(on: FilterDraft['on']): on is GroupKind {
  return on === 'any' || on === 'all' || on === 'not' || on === 'some';
}

function kindOf(value: Condition['value']): FilterDraft['kind'] {
  if (value === null || typeof value === 'boolean') return `${value}`;
  return typeof value === 'number' || typeof value === 'bigint' ? 'number' : 'text';
}

export function filterDraftOf(saved: Filter): FilterDraft {
  if (!isCondition(saved)) {
    const on = Object.keys(saved).find((name) => name !== 'pointer') as GroupKind;
    const place = 'pointer' in saved ? saved.pointer : '';
    return { ...EMPTY_ROW, on, place, members: childrenOf(saved).map(filterDraftOf), saved };
  }
  const { op = 'eq', value } = saved;
  const [on, place] = placeOf(saved);
  const kind = kindOf(value);
  const { takes } = OPERATORS[op];
  const text = kind === 'text' || kind === 'number' ? formatOperand(takes === 'scalar' ? 'text' : takes, value) : '';
  return { on, place, op, kind, text, members: [], saved };
}

function valueOf({ op, kind, text }: FilterDraft, name: string): Condition['value'] {
  const { takes } = OPERATORS[op];
  if (takes === 'boolean') return kind !== 'false';
  if (takes === 'scalar' && kind !== 'text' && kind !== 'number') return parseOperand('scalar', kind);
  if (text.trim() === '')
    throw new Error(`${name} needs a value${takes === 'scalar' ? '; for empty text, write ""' : ''}`);
  const value = parseOperand(takes === 'scalar' && kind === 'text' ? 'text' : takes, text);
  if (takes === 'scalar' && kind === 'number' && typeof value !== 'number' && typeof value !== 'bigint') {
    throw new Error(`${name} needs a number, such as 42 or -0.5`);
  }
  if (!OPERANDS[takes].accepts(value)) throw new Error(`${name} needs ${OPERANDS[takes].words}`);
  return value;
}

function filterOf(draft: FilterDraft, number: string): Filter {
  const { on, op, saved } = draft;
  if (saved) return saved;
  const [name, place] = [`Filter ${number}`, draft.place.trim()];
  if (!isGroup(on)) {
    if (place === '' && draft.text.trim() === '' && draft.kind === 'text') {
      throw new Error(`${name} is empty. Fill it in, or remove it`);
    }
    return conditionOf(on, place, op, valueOf(draft, name));
  }
  const members = filtersOf(draft.members, `${number}.`);
  if (members.length === 0) throw new Error(`${name} is an empty group. Add a filter to it, or remove it`);
  if (on === 'some') return { pointer: place, some: members };
  if (on === 'not') return { not: members.length === 1 ? members[0]! : { any: members } };
  return on === 'any' ? { any: members } : { all: members };
}

/** Throws what is wrong, with the row's number as the editor shows it. */
export function filtersOf(drafts: readonly FilterDraft[], numberPrefix: string = ''): Filter[] {
  return drafts.map((draft, index) => filterOf(draft, `${numberPrefix}${index + 1}`));
}
