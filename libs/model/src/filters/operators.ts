// An operator is one row of OPERATORS. Validation, matching, test events, the command line, the console's editor, the
// agent tools and the OpenAPI document all work from the row.
import type { JsonScalar, JsonValue } from '../json/value.js';
import { compareNumbers, isNumeric, type Numeric } from './decimal.js';
import { compileGlob, globExample } from './glob.js';
import type { OperandKind, Operands } from './operands.js';
import { compileRegex, regexExample } from './regex.js';
import { spend } from './work.js';

/** `found` is undefined where the event has nothing at the filter's place. */
export type Test = (found: JsonValue | undefined) => boolean;

export interface OperatorRow<Kind extends OperandKind = OperandKind> {
  /** Its label in the console. */
  title: string;
  /** Its short form on the command line, where its name also works. */
  symbol?: string;
  takes: Kind;
  /** Called once for each saved filter. It throws if it cannot use the value. */
  compile(value: Operands[Kind]): Test;
  /** Values to try in a test event, beside a few plain ones. They need not all pass. */
  examples?(value: Operands[Kind]): JsonValue[];
  /** For a comparison: whether a value passes that is below (negative), equal to or above the operand. */
  passesOrder?: (order: number) => boolean;
  /** Its share of the work that a routine's filters may do for each character of an event. */
  cost?(value: Operands[Kind]): number;
}

function row<Kind extends OperandKind>(definition: OperatorRow<Kind>): OperatorRow {
  return definition;
}

/** `1e20` is parsed as a number and its twenty-one digits as a big integer, but they are one value. */
function canonical(value: JsonValue | undefined): JsonValue | undefined {
  return typeof value === 'number' && Number.isInteger(value) && !Number.isSafeInteger(value) ? BigInt(value) : value;
}

function equalTo(value: JsonScalar): Test {
  const wanted = canonical(value);
  return typeof wanted === 'bigint' ? (found) => canonical(found) === wanted : (found) => found === wanted;
}

function among(values: JsonScalar[]): Test {
  const wanted = new Set(values.map(canonical));
  return (found) => wanted.has(canonical(found));
}

/** A native search through a value reads many characters or items in the time of one step. */
const SCAN_STEPS = 1 / 4;

/** Counts `steps` for each character of a text, or item of an array, before the test looks at it. */
function costing(steps: number, test: Test): Test {
  return (found) => {
    if (typeof found === 'string' || Array.isArray(found)) spend(found.length * steps);
    return test(found);
  };
}

function containing(value: JsonScalar): Test {
  const isItem = equalTo(value);
  return (found) =>
    Array.isArray(found)
      ? found.some(isItem)
      : typeof found === 'string' && typeof value === 'string' && found.includes(value);
}

function not(test: Test): Test {
  return (found) => !test(found);
}

function onText(test: (found: string) => boolean): Test {
  return (found) => typeof found === 'string' && test(found);
}

function around(bound: Numeric): JsonValue[] {
  const number = Number(bound);
  if (Math.abs(number) < Number.MAX_SAFE_INTEGER) return [number + 1, number - 1, number];
  const whole = BigInt(typeof bound === 'string' ? bound.split('.')[0]! : bound);
  return [whole + 1n, whole - 1n, bound];
}

function comparison(title: string, symbol: string, passes: (order: number) => boolean): OperatorRow {
  const compile = (bound: Numeric): Test =>
    costing(SCAN_STEPS, (found) => isNumeric(found) && passes(compareNumbers(found, bound)));
  return row({ title, symbol, takes: 'number', compile, examples: around, passesOrder: passes });
}

const itself = (value: JsonValue): JsonValue[] => [value];

export const OPERATORS = {
  eq: row({ title: 'is', symbol: '=', takes: 'scalar', compile: equalTo, examples: itself }),
  ne: row({
    title: 'is not',
    symbol: '!=',
    takes: 'scalar',
    compile: (value) => not(equalTo(value)),
    examples: itself,
  }),
  in: row({ title: 'is one of', takes: 'list', compile: among, examples: (values) => values }),
  not_in: row({
    title: 'is none of',
    takes: 'list',
    compile: (values) => not(among(values)),
    examples: (values) => values,
  }),
  exists: row({ title: 'exists', takes: 'boolean', compile: (wanted) => (found) => (found !== undefined) === wanted }),
  prefix: row({
    title: 'starts with',
    takes: 'text',
    compile: (start) => onText((found) => found.startsWith(start)),
    examples: itself,
  }),
  suffix: row({
    title: 'ends with',
    takes: 'text',
    compile: (end) => onText((found) => found.endsWith(end)),
    examples: itself,
  }),
  contains: row({
    title: 'contains',
    takes: 'scalar',
    compile: (value) => costing(SCAN_STEPS, containing(value)),
    examples: (value) => [value, [value]],
  }),
  glob: row({
    title: 'matches glob',
    symbol: '~',
    takes: 'text',
    compile: (pattern) => costing(pattern.length * SCAN_STEPS, onText(compileGlob(pattern, '*?'))),
    examples: (pattern) => [globExample(pattern, '*?')],
  }),
  regex: row({
    title: 'matches regex',
    takes: 'text',
    compile(pattern) {
      const regex = compileRegex(pattern);
      return costing(
        regex.programSize(),
        onText((found) => regex.test(found)),
      );
    },
    examples: (pattern) => [regexExample(pattern)],
    cost: (pattern) => compileRegex(pattern).programSize(),
  }),
  gt: comparison('is above', '>', (order) => order > 0),
  gte: comparison('is at least', '>=', (order) => order >= 0),
  lt: comparison('is below', '<', (order) => order < 0),
  lte: comparison('is at most', '<=', (order) => order <= 0),
};

export type Operator = keyof typeof OPERATORS;

export const OPERATOR_NAMES = Object.keys(OPERATORS) as Operator[];
