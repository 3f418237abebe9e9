import { compilePointer, type Pointer, readPointer } from '../json/pointer.js';
import type { JsonScalar, JsonValue } from '../json/value.js';
import { compareNumbers, type Numeric } from './decimal.js';
import { digitsAt } from './digits.js';
import {
  childrenOf,
  type Condition,
  type Filter,
  isCondition,
  placeOf,
  readFilters,
  type StoredFilter,
} from './filter.js';
import { OPERATORS, type Test } from './operators.js';
import { spend } from './work.js';

/** All the receipts of one delivery must fit in one message. */
const MAX_LABEL_LENGTH = 80;

/** What it costs to apply one filter to one item of an array, in the steps of `work.ts`. */
const FILTER_STEPS = 4;

/** What filters see of an event. */
export interface FilterInput {
  /** What pointers point into: see `eventData`. Undefined for a body that is only bytes. */
  readonly data: JsonValue | undefined;
  /** The bytes that `data` was read from. They decide a comparison that rounding has made a tie. */
  readonly body?: Uint8Array | undefined;
  /** The headers that were kept, under names in any case. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** Without its `?`. */
  readonly query?: string | undefined;
}

export interface CompiledFilter {
  filter: Filter;
  /** Names the filter in a receipt. It holds no value of the filter's or the event's. */
  label: string;
  /** `data` is the event's, or an item inside `some`. */
  passes: Predicate;
}

/** `at` is where `data` lies in the event's body. */
type Predicate = (data: JsonValue | undefined, event: FilterInput, at: Pointer) => boolean;

const compiled = new WeakMap<readonly StoredFilter[], CompiledFilter[]>();

/** The last query that was parsed, which all of one event's filters share. */
let parsed = { query: '', parameters: new URLSearchParams() };

/** What the event has at a condition's place. A query can repeat a parameter. */
export function valuesAt(condition: Condition, { data, headers = {}, query = '' }: FilterInput): JsonValue[] {
  const [kind, name] = placeOf(condition);
  if (kind === 'pointer') return [readPointer(data, compilePointer(name)!)].filter((value) => value !== undefined);
  if (kind === 'query') {
    if (parsed.query !== query) parsed = { query, parameters: new URLSearchParams(query) };
    return parsed.parameters.getAll(name);
  }
  const wanted = name.toLowerCase();
  for (const kept in headers)
    if (kept.length === wanted.length && kept.toLowerCase() === wanted) return [headers[kept]!];
  return [];
}

/** A header or a parameter is always text, so there `7` means `"7"`. */
export function operandOf(condition: Condition): Condition['value'] {
  const { op = 'eq', value } = condition;
  const { takes } = OPERATORS[op];
  if ('pointer' in condition) return value;
  if (takes === 'list') return (value as JsonScalar[]).map(String);
  return takes === 'scalar' ? String(value) : value;
}

export function testOf(condition: Condition): Test {
  return OPERATORS[condition.op ?? 'eq'].compile(operandOf(condition));
}

function compileCondition(condition: Condition): Predicate {
  const test = testOf(condition);
  if ('pointer' in condition) {
    const steps = compilePointer(condition.pointer)!;
    const { passesOrder } = OPERATORS[condition.op ?? 'eq'];
    if (!passesOrder) return (data) => test(readPointer(data, steps));
    const bound = condition.value as Numeric;
    const rounded = Number(bound);
    return (data, { body }, at) => {
      const found = readPointer(data, steps);
      const digits = found === rounded && body && digitsAt(body, [...at, ...steps], rounded);
      if (!digits) return test(found);
      spend(digits.length);
      return passesOrder(compareNumbers(digits, bound));
    };
  }
  // A test that passes on nothing, as `ne` does, must pass on every value of a repeated parameter. Others need one.
  return test(undefined)
    ? (_data, event) => valuesAt(condition, event).every(test)
    : (_data, event) => valuesAt(condition, event).some(test);
}

function sizeOf(filter: Filter): number {
  return isCondition(filter) ? 1 : childrenOf(filter).reduce((sum, child) => sum + sizeOf(child), 1);
}

function compileFilter(filter: Filter): Predicate {
  if (isCondition(filter)) return compileCondition(filter);
  const children = childrenOf(filter).map(compileFilter);
  const all: Predicate = (data, event, at) => children.every((passes) => passes(data, event, at));
  if ('all' in filter) return all;
  if ('not' in filter) return (data, event, at) => !all(data, event, at);
  if ('any' in filter) return (data, event, at) => children.some((passes) => passes(data, event, at));
  const steps = compilePointer(filter.pointer)!;
  const itemSteps = sizeOf(filter) * FILTER_STEPS;
  return (data, event, at) => {
    const items = readPointer(data, steps);
    if (!Array.isArray(items)) return false;
    spend(items.length * itemSteps);
    return items.some((item, index) => all(item, event, [...at, ...steps, String(index)]));
  };
}

/** `/amount`, `header X-Env`, `query shop`, or a group such as `any(/a, /b)`. */
function labelOf(filter: Filter): string {
  if ('pointer' in filter) return filter.pointer;
  if (isCondition(filter)) return placeOf(filter).join(' ');
  return `${Object.keys(filter)[0]}(${[...new Set(childrenOf(filter).map(labelOf))].join(', ')})`;
}

/** An `all` gives its members, so that the one that fails can be named. */
export function flatten(filter: Filter): Filter[] {
  return 'all' in filter ? filter.all.flatMap(flatten) : [filter];
}

function compile(filters: readonly Filter[]): CompiledFilter[] {
  const entries = filters.flatMap((given, index) =>
    flatten(given).map((filter) => ({ filter, index, name: labelOf(filter) })),
  );
  return entries.map(({ filter, index, name }) => {
    const isShared = entries.some((other) => other.name === name && other.index !== index);
    const cut = name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH)}…` : name;
    return { filter, label: isShared ? `${cut} (filter ${index + 1})` : cut, passes: compileFilter(filter) };
  });
}

/**
 * The first filter that the event does not pass. `dataAt` is where its data lies in its body. A list is compiled once, and
 * kept as long as the list is.
 */
export function firstFailure(
  filters: readonly StoredFilter[],
  event: FilterInput,
  dataAt: Pointer = [],
): CompiledFilter | undefined {
  if (filters.length === 0) return undefined;
  let list = compiled.get(filters);
  if (!list) compiled.set(filters, (list = compile(readFilters(filters))));
  for (const each of list) if (!each.passes(event.data, event, dataAt)) return each;
  return undefined;
}
