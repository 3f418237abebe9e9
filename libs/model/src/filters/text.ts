// Filters as people type and read them: `/amount>500`, `header:X-Env in prod, staging`.
import { accept, type Decision, refuse } from '../decision.js';
import { parseJsonText } from '../json/parse.js';
import { type JsonScalar, type JsonValue, stringifyJson } from '../json/value.js';
import { childrenOf, type Condition, type Filter, isCondition, type PlaceKind, placeOf } from './filter.js';
import type { OperandKind } from './operands.js';
import { type Operator, OPERATOR_NAMES, OPERATORS } from './operators.js';
import { filtersProblem } from './validation.js';

const SYMBOLS = OPERATOR_NAMES.flatMap((name) => OPERATORS[name].symbol ?? []).sort((a, b) => b.length - a.length);
const LIST_ITEM = /\s*"(?:\\.|[^"\\])*"\s*(?=,|$)|[^,]+/gs;

export const FILTER_SYNTAX =
  `Write a /pointer, header:NAME or query:NAME, an operator and a value, as in /amount>500 or '/status in paid,open'. ` +
  `The operators are ${OPERATOR_NAMES.map((name) => OPERATORS[name].symbol ?? name).join(' ')}. A group is written as JSON.`;

function jsonOrText(text: string): JsonValue {
  const parsed = parseJsonText(text);
  return parsed.ok ? parsed.value : text;
}

/** Spaces around it are dropped. Quotes keep them, and keep `"42"` from being a number. */
function parseScalar(text: string): JsonScalar {
  const value = jsonOrText(text.trim());
  return typeof value === 'object' && value !== null ? text.trim() : value;
}

/** The value that was typed for an operator. Whether it fits is left to `filtersProblem`. */
export function parseOperand(kind: OperandKind, text: string): Condition['value'] {
  if (kind === 'list') {
    const list = jsonOrText(text);
    return Array.isArray(list) ? (list as JsonScalar[]) : (text.trim().match(LIST_ITEM) ?? []).map(parseScalar);
  }
  const value = parseScalar(text);
  if (kind === 'boolean' && value === '') return true;
  // A decimal with more digits than a double holds stays text, which is compared exactly.
  const staysText = kind === 'text' || (kind === 'number' && /^-?[\d.]{17,}$/.test(text.trim()) && text.includes('.'));
  return staysText && typeof value !== 'string' ? text.trim() : value;
}

/** The text that `parseOperand` reads as this value, with quotes only where they are needed. */
export function formatOperand(kind: OperandKind, value: Condition['value']): string {
  if (Array.isArray(value)) {
    const isPlain = (item: JsonScalar): boolean => typeof item !== 'string' || /^[^,"[]+$/.test(item);
    return value.map((item) => (isPlain(item) ? formatOperand('scalar', item) : stringifyJson(item))).join(', ');
  }
  const isPlain = typeof value === 'string' && /^.+$/.test(value) && parseOperand(kind, value) === value;
  return isPlain ? value : stringifyJson(value);
}

export function conditionOf(kind: PlaceKind, name: string, op: Operator, value: Condition['value']): Condition {
  return { [kind]: name, ...(op !== 'eq' && { op }), value } as unknown as Condition;
}

function parseCondition(text: string): Condition | undefined {
  const symbols = SYMBOLS.map((symbol) => symbol.replace(/./g, '[$&]').replace('[^]', '\\^')).join('|');
  const split = (guard: string): RegExpExecArray | null =>
    new RegExp(
      `^(?:(header|query):|(?=[/=\\s]))(.*?)(?:\\s*${guard}(${symbols})|\\s+(${OPERATOR_NAMES.join('|')})(?:\\s|$))(.*)$`,
      's',
    ).exec(text);
  // In a pointer, ~0 and ~1 are escapes. They start a glob only if no other operator follows.
  const [, kind = 'pointer', name, symbol, word, rest = ''] = split('(?!~[01])') ?? split('') ?? [];
  // `==`, `=>` and `=<` are slips for other operators. Text that starts so goes in quotes.
  if (name === undefined || (symbol === '=' && /^(?:=|[<>]\s*[\d-])/.test(rest))) return undefined;
  const op = (word as Operator | undefined) ?? OPERATOR_NAMES.find((each) => OPERATORS[each].symbol === symbol)!;
  return conditionOf(kind as PlaceKind, name.trim(), op, parseOperand(OPERATORS[op].takes, rest));
}

/** One condition in the short form, or any filter as JSON. */
export function parseFilter(text: string): Decision<Filter> {
  const filter = text.trim().startsWith('{') ? jsonOrText(text) : parseCondition(text.trim());
  if (typeof filter !== 'object') return refuse('invalid', filter ? 'It is not valid JSON.' : FILTER_SYNTAX);
  const problem = filtersProblem([filter]);
  return problem ? refuse('invalid', problem.replace(/^filters\.0[.:] ?/, '')) : accept(filter as Filter);
}

/** One line, in which every value shows its JSON type. */
export function describeFilter(filter: Filter): string {
  if (isCondition(filter)) {
    const { op = 'eq', value } = filter;
    const [kind, name] = placeOf(filter);
    const place = kind === 'pointer' ? name || '(all)' : `${kind}:${name}`;
    return `${place} ${OPERATORS[op].symbol ?? op} ${stringifyJson(value)}`;
  }
  const members = childrenOf(filter).map(describeFilter);
  if ('not' in filter) return `not (${members[0]})`;
  if ('some' in filter) return `some item of ${filter.pointer || '(all)'} has (${members.join(' and ')})`;
  return `(${members.join('any' in filter ? ' or ' : ' and ')})`;
}
