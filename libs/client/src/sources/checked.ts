import { type DocumentClass, parseDocument } from '#libs/api/documents';

/** What the user gave cannot be used, and nothing was sent. The message says why. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Runs the server's own rules first, since it gives one message for every refusal of a subscription. */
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
