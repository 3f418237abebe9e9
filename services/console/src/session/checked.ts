import { type DocumentClass, parseDocument } from '#libs/api/documents';

/** Runs the server's own rules, so that what is wrong is said in full and nothing is sent. */
export function checked<Document extends object>(
  type: DocumentClass<Document>,
  draft: object,
  problemOf?: (document: Document) => string | undefined,
): Document {
  const parsed = parseDocument(type, draft);
  if (!parsed.ok) throw new Error(parsed.detail);
  const problem = problemOf?.(parsed.value);
  if (problem) throw new Error(problem);
  return parsed.value;
}
