import { parseJsonText } from '../json/parse.js';
import { type JsonScalar, stringifyJson } from '../json/value.js';
import type { Operator } from './operators.js';

export const PLACE_KINDS = ['pointer', 'header', 'query'] as const;
export type PlaceKind = (typeof PLACE_KINDS)[number];

interface Comparison {
  /** The default is `eq`. */
  op?: Operator;
  value: JsonScalar | JsonScalar[];
}

export interface PointerCondition extends Comparison {
  /** A JSON Pointer into the event, or into the item inside `some`. */
  pointer: string;
}

export interface HeaderCondition extends Comparison {
  /** A header that the source keeps, in any case. */
  header: string;
}

export interface QueryCondition extends Comparison {
  /** A parameter of the sender's query. */
  query: string;
}

/** A test of the value at one place in an event. */
export type Condition = PointerCondition | HeaderCondition | QueryCondition;

export type Filter =
  Condition | { pointer: string; some: Filter[] } | { any: Filter[] } | { all: Filter[] } | { not: Filter };

/** A filter in which each `value` has become `json`, its JSON text, so that a big integer keeps its digits anywhere. */
export interface StoredFilter {
  pointer?: string;
  json?: string;
}

export function isCondition(filter: Filter): filter is Condition {
  return 'value' in filter;
}

export function placeOf(condition: Condition): [kind: PlaceKind, name: string] {
  if ('pointer' in condition) return ['pointer', condition.pointer];
  return 'header' in condition ? ['header', condition.header] : ['query', condition.query];
}

export function childrenOf(filter: Filter): Filter[] {
  if ('not' in filter) return [filter.not];
  if ('some' in filter) return filter.some;
  if ('any' in filter) return filter.any;
  return 'all' in filter ? filter.all : [];
}

/** All of them, at any depth. */
export function conditionsOf(filters: readonly Filter[]): Condition[] {
  return filters.flatMap((filter) => (isCondition(filter) ? [filter] : conditionsOf(childrenOf(filter))));
}

/** Copies a tree of filters, with one field converted wherever it occurs. */
function convert(node: unknown, from: string, to: string, change: (value: unknown) => unknown): unknown {
  if (Array.isArray(node)) return node.map((each) => convert(each, from, to, change));
  if (typeof node !== 'object' || node === null) return node;
  return Object.fromEntries(
    Object.entries(node).map(([name, value]) =>
      name === from ? [to, change(value)] : [name, convert(value, from, to, change)],
    ),
  );
}

export function storeFilters(filters: readonly Filter[]): StoredFilter[] {
  return convert(filters, 'value', 'json', stringifyJson) as StoredFilter[];
}

export function readFilters(filters: readonly StoredFilter[]): Filter[] {
  return convert(filters, 'json', 'value', (json) => {
    const parsed = parseJsonText(json as string);
    if (!parsed.ok) throw new Error(`a stored filter's value ${parsed.detail}`);
    return parsed.value;
  }) as Filter[];
}
