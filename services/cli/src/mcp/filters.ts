import { z } from 'zod';
import { type Filter, type JsonScalar, OPERANDS, OPERATOR_NAMES, OPERATORS } from '#libs/model';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const OPERATOR_WORDS = OPERATOR_NAMES.map((name) => `${name}: ${OPERANDS[OPERATORS[name].takes].words}`).join('; ');

/** One object for every form, which models fill in more surely than a union. The server checks the combination. */
export const filter = z
  .strictObject({
    pointer: z
      .string()
      .optional()
      .describe(
        "A JSON Pointer into the event's data, such as /environment; for a source, into the vendor's whole event",
      ),
    header: z.string().optional().describe('In place of pointer: a header that the source keeps'),
    query: z.string().optional().describe("In place of pointer: a parameter of the sender's query"),
    op: z
      .enum(OPERATOR_NAMES)
      .optional()
      .describe('The default is eq, which needs the same JSON type. regex has the syntax of RE2.'),
    value: z
      .union([scalar, z.array(scalar)])
      .optional()
      .describe(`What to compare with. For ${OPERATOR_WORDS}`),
    big_integer: z
      .boolean()
      .optional()
      .describe('True if value is a string of digits, or a list of them, that stands for an integer beyond 2^53'),
    get some() {
      return z.array(filter).optional().describe('With pointer: some item of that array passes all of these');
    },
    get any() {
      return z.array(filter).optional();
    },
    get all() {
      return z.array(filter).optional();
    },
    get not() {
      return filter.optional();
    },
  })
  .describe('{pointer, op, value}, {header, op, value}, {query, op, value}, {pointer, some}, {any}, {all} or {not}');

/** MCP's JSON has already rounded a large number, so it is refused, not saved as another. */
function exact(value: JsonScalar, isBigInteger: boolean): JsonScalar {
  const isRounded = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (!isBigInteger && !isRounded) return value;
  if (isBigInteger && typeof value === 'string' && /^-?\d{1,300}$/.test(value)) return BigInt(value);
  throw new Error('Give an integer beyond 2^53 as a string of its digits, with big_integer: true.');
}

export function filterOf({ value, big_integer = false, some, any, all, not, ...rest }: z.infer<typeof filter>): Filter {
  const fields = {
    ...rest,
    value: Array.isArray(value)
      ? value.map((each) => exact(each, big_integer))
      : value === undefined
        ? undefined
        : exact(value, big_integer),
    some: some?.map(filterOf),
    any: any?.map(filterOf),
    all: all?.map(filterOf),
    not: not && filterOf(not),
  };
  // The request's JSON leaves out what is undefined.
  return fields as Filter;
}
