import { compilePointer } from '../json/pointer.js';
import { childrenOf, type Condition, type Filter, PLACE_KINDS, placeOf } from './filter.js';
import { OPERANDS } from './operands.js';
import { OPERATOR_NAMES, OPERATORS } from './operators.js';

/** Conditions in one routine, wherever they stand. */
export const MAX_FILTERS = 128;
/** Groups inside each other. */
export const MAX_FILTER_DEPTH = 6;
export const MAX_POINTER_LENGTH = 2048;
/** In the instructions of compiled regular expressions: about one for each character, with `{n}` written out. */
const MAX_COST = 1000;

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
export const POINTER_RULE =
  'must be a JSON Pointer such as /order/id: empty or starting with "/", with ~0 for "~" and ~1 for "/"';

const GROUPS = ['some', 'any', 'all', 'not'] as const;

interface Totals {
  conditions: number;
  cost: number;
}

function placeProblem(kind: string, name: unknown): string | undefined {
  const text = typeof name === 'string' ? name : undefined;
  if (kind === 'header') return HEADER_NAME.test(text ?? '') ? undefined : "header must be a header's name";
  if (kind === 'query') return text && text.length <= 256 ? undefined : 'query must be a name of 1 to 256 characters';
  if (text === undefined || !compilePointer(text)) return `pointer ${POINTER_RULE}`;
  return text.length > MAX_POINTER_LENGTH ? `pointer must have at most ${MAX_POINTER_LENGTH} characters` : undefined;
}

function conditionProblem(condition: Condition, totals: Totals): string | undefined {
  const { op = 'eq', value } = condition;
  if (!OPERATOR_NAMES.includes(op)) return `op must be one of ${OPERATOR_NAMES.join(', ')}`;
  const operator = OPERATORS[op];
  const { accepts, words } = OPERANDS[operator.takes];
  if (!accepts(value)) return `value must be ${words}${condition.op ? `, for ${op}` : ''}`;
  if (value === null && placeOf(condition)[0] !== 'pointer') {
    return 'value cannot be null, since a header or a parameter is text; use the op exists';
  }
  try {
    totals.cost += operator.cost?.(value) ?? 0;
    operator.compile(value);
  } catch (error) {
    return `value cannot be used for ${op}: ${(error as Error).message}`;
  }
  if (totals.cost > MAX_COST) {
    return `value is too complex: a routine's regular expressions may compile to ${MAX_COST} instructions in all, and these make ${totals.cost}`;
  }
  return ++totals.conditions > MAX_FILTERS ? `a routine may have ${MAX_FILTERS} conditions at most` : undefined;
}

function filterProblem(given: unknown, path: string, depth: number, totals: Totals): string | undefined {
  const at = (problem: string | undefined): string | undefined => problem && `${path}: ${problem}`;
  const fields =
    typeof given === 'object' && given !== null && !Array.isArray(given) ? (given as Record<string, unknown>) : {};
  const group = GROUPS.find((name) => name in fields);
  const place = group ? (group === 'some' ? 'pointer' : undefined) : PLACE_KINDS.find((name) => name in fields);
  if (!group && !place) return at('a filter must be an object with pointer, header, query, any, all or not');
  const known: unknown[] = group ? [group, place] : [place, 'op', 'value'];
  const unknown = Object.keys(fields).find((name) => !known.includes(name));
  if (unknown !== undefined) return at(`property ${unknown} should not exist beside ${group ?? place}`);
  const misplaced = place && placeProblem(place, fields[place]);
  if (misplaced || !group) return at(misplaced ?? conditionProblem(given as Condition, totals));

  if (depth === MAX_FILTER_DEPTH) return at(`groups may be nested ${MAX_FILTER_DEPTH} deep at most`);
  const children: unknown = childrenOf(given as Filter);
  if (!Array.isArray(children) || children.length === 0) return at(`${group} must be a list of at least one filter`);
  const pathOf = (index: number): string => (group === 'not' ? `${path}.not` : `${path}.${group}.${index}`);
  return firstProblem(children, pathOf, depth + 1, totals);
}

function firstProblem(
  filters: unknown[],
  pathOf: (index: number) => string,
  depth: number,
  totals: Totals,
): string | undefined {
  for (const [index, filter] of filters.entries()) {
    const problem = filterProblem(filter, pathOf(index), depth, totals);
    if (problem) return problem;
  }
  return undefined;
}

/** Why this is not a `Filter[]` within the limits. The words start with the path, as in `filters.0.any.1: `. */
export function filtersProblem(given: unknown): string | undefined {
  if (!Array.isArray(given)) return 'filters must be an array';
  return firstProblem(given, (index) => `filters.${index}`, 0, { conditions: 0, cost: 0 });
}
