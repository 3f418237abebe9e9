import 'reflect-metadata';
import { plainToInstance } from 'class-transformer';
import { validateSync, type ValidationError } from 'class-validator';
import { accept, type Decision, refuse } from '#libs/model';

export interface DocumentClass<Document> {
  new (): Document;
  /** Spares the usual form of a frequent document the validators. It must pass nothing that they would refuse. */
  isUsual?(json: object): boolean;
}

const MAX_DEPTH = 16;
const MAX_PROPERTIES = 100;
const MAX_VALUES = 10_000;

/**
 * The transformer takes quadratic time in an object's properties. The validator recurses without a bound, and passes
 * over names such as `constructor` instead of refusing them.
 */
function shapeProblem(value: unknown, depth: number, seen: { values: number }): string | undefined {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_DEPTH) return `the document is nested more than ${MAX_DEPTH} deep`;
  const names = Array.isArray(value) ? [] : Object.keys(value);
  if (names.length > MAX_PROPERTIES) return `an object may have ${MAX_PROPERTIES} properties at most`;
  const inherited = names.find((name) => name in Object.prototype);
  if (inherited) return `property ${inherited} should not exist`;
  for (const child of Object.values(value)) {
    if (++seen.values > MAX_VALUES) return `the document may hold ${MAX_VALUES} values at most`;
    const problem = shapeProblem(child, depth + 1, seen);
    if (problem) return problem;
  }
  return undefined;
}

function firstProblem([error]: ValidationError[], path: string[]): string | undefined {
  if (!error) return;
  const [message] = Object.values(error.constraints ?? {});
  if (!message) return firstProblem(error.children ?? [], [...path, error.property]);
  return (path.length > 0 ? `${path.join('.')}: ${message}` : message).slice(0, 300);
}

/** Checks parsed JSON against a document's class. Unknown properties are refused. */
export function parseDocument<Document extends object>(
  type: DocumentClass<Document>,
  json: unknown,
): Decision<Document> {
  if (typeof json !== 'object' || json === null || Array.isArray(json)) {
    return refuse('invalid', 'the document must be a JSON object');
  }
  if (type.isUsual?.(json)) return accept(json as Document);
  const misshapen = shapeProblem(json, 1, { values: 0 });
  if (misshapen) return refuse('invalid', misshapen);
  const document = plainToInstance(type, json);
  const errors = validateSync(document, { whitelist: true, forbidNonWhitelisted: true, stopAtFirstError: true });
  const problem = firstProblem(errors, []);
  return problem ? refuse('invalid', problem) : accept(document);
}

/** What the user gave cannot be used, and nothing was sent. The message says why. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** For a client: runs the server's own rules, so that what is wrong is said in full and nothing is sent. */
export function checked<Document extends object>(
  type: DocumentClass<Document>,
  draft: object,
  problemOf?: (document: Document) => string | undefined,
): Document {
  const parsed = parseDocument(type, draft);
  if (!parsed.ok) throw new InputError(parsed.detail);
  const problem = problemOf?.(parsed.value);
  if (problem) throw new InputError(problem);
  return parsed.value;
}
