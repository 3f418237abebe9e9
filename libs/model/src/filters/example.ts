// Makes up an event that passes a routine's filters. It guesses, and the evaluator judges each guess.
import { MAX_JSON_DEPTH } from '../json/parse.js';
import { compilePointer } from '../json/pointer.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../json/value.js';
import { isNumeric } from './decimal.js';
import { type FilterInput, firstFailure, operandOf, testOf } from './evaluate.js';
import {
  childrenOf,
  type Condition,
  type Filter,
  isCondition,
  placeOf,
  readFilters,
  type StoredFilter,
} from './filter.js';
import { OPERATORS } from './operators.js';

/** How many ways through the alternatives of `any` and `not` are tried. */
const MAX_GUESSES = 32;
/** How many texts are joined in the search for one that has a prefix, a suffix and other parts. */
const MAX_JOINED = 4;

const HEADER_VALUE = /^[ -~]{0,1024}$/;

export interface Example extends FilterInput {
  readonly data: JsonValue;
  readonly headers: Record<string, string>;
}

interface Goal<Wanted extends Filter = Filter> {
  filter: Wanted;
  passes: boolean;
}

/** Each way to meet the goals, as goals without `any`, `all` or `not`. */
function* choices([goal, ...rest]: Goal[]): Generator<Goal[]> {
  if (!goal) return yield [];
  const { filter, passes } = goal;
  const children = childrenOf(filter).map((child) => ({ filter: child, passes: 'not' in filter ? !passes : passes }));
  if (isCondition(filter) || 'some' in filter) for (const others of choices(rest)) yield [goal, ...others];
  else if ('any' in filter === passes) for (const child of children) yield* choices([child, ...rest]);
  else yield* choices([...children, ...rest]);
}

/** The operators' own examples, then blends of them that may meet several goals at once, then plain values. */
function candidatesFor(goals: Goal<Condition>[]): (JsonValue | undefined)[] {
  const examplesOf = ({ filter }: Goal<Condition>): JsonValue[] =>
    OPERATORS[filter.op ?? 'eq'].examples?.(operandOf(filter)) ?? [];
  const positive = goals.filter(({ passes }) => passes).flatMap(examplesOf);
  const texts = positive.filter((each) => typeof each === 'string').slice(0, MAX_JOINED);
  const bounds = goals.map(({ filter }) => filter.value).filter(isNumeric);
  return [
    undefined,
    ...goals.flatMap(examplesOf),
    ...texts.flatMap((start) => texts.map((end) => start + texts.join('') + end)),
    positive.filter(Array.isArray).flat(),
    bounds.reduce<number>((sum, bound) => sum + Number(bound) / bounds.length, 0),
    'test',
    'other',
  ];
}

/** The objects that it makes have no prototype, so any step is safe. It leaves alone what is in its way. */
function put(root: JsonObject, pointer: string, value: (present: JsonValue | undefined) => JsonValue): void {
  const steps = compilePointer(pointer)!;
  if (steps.length >= MAX_JSON_DEPTH) return;
  let [parent, key] = [root, 'data'];
  for (const step of steps) {
    const child = (parent[key] ??= Object.create(null) as JsonObject);
    if (!isJsonObject(child)) return;
    [parent, key] = [child, step];
  }
  parent[key] = value(parent[key]);
}

interface Request {
  headers: Record<string, string>;
  query: URLSearchParams;
}

/** Gives the data, and adds headers and parameters to the request. */
function guess(goals: Goal[], request: Request): JsonValue {
  const byPlace = new Map<string, Goal<Condition>[]>();
  const root: JsonObject = {};
  for (const { filter, passes } of goals) {
    if (isCondition(filter)) {
      const place = placeOf(filter).join(' ');
      byPlace.set(place, [...(byPlace.get(place) ?? []), { filter, passes }]);
    } else if ('some' in filter && passes) {
      const [inItem = []] = choices(filter.some.map((child) => ({ filter: child, passes })));
      put(root, filter.pointer, (items) => [...(Array.isArray(items) ? items : []), guess(inItem, request)]);
    }
  }
  // Deeper places first, so that `exists` on an object finds it made.
  for (const [, atPlace] of [...byPlace].sort(([a], [b]) => b.length - a.length)) {
    const tests = atPlace.map(({ filter, passes }) => ({ test: testOf(filter), passes }));
    const value = candidatesFor(atPlace).find((each) => tests.every(({ test, passes }) => test(each) === passes));
    if (value === undefined) continue;
    const [kind, name] = placeOf(atPlace[0]!.filter);
    const text = typeof value === 'object' ? '' : String(value);
    if (kind === 'pointer') put(root, name, (present) => present ?? value);
    else if (kind === 'query') request.query.set(name, text);
    else if (HEADER_VALUE.test(text)) request.headers[name] = text;
  }
  return root.data === undefined ? {} : root.data;
}

/** Undefined if no guess passes, though an event that does may still exist. With `data`, it guesses only the rest. */
export function exampleOf(filters: readonly StoredFilter[], data?: JsonValue): Example | undefined {
  let guesses = 0;
  for (const goals of choices(readFilters(filters).map((filter) => ({ filter, passes: true })))) {
    const request: Request = { headers: {}, query: new URLSearchParams() };
    const guessed = guess(goals, request);
    const example = {
      data: data === undefined ? guessed : data,
      headers: request.headers,
      query: request.query.toString() || undefined,
    };
    if (!firstFailure(filters, example)) return example;
    if (++guesses === MAX_GUESSES) break;
  }
  return undefined;
}
