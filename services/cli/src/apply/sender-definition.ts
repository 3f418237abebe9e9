import { definitionOf, parseDocument, SenderDocument } from '#libs/api/documents';
import { type SenderDefinition, senderProblem } from '#libs/vendors';
import { type Path, pathIn, type YamlFile } from './yaml-file.js';

export function readDefinition(file: YamlFile, path: Path, value: unknown): SenderDefinition {
  if (typeof value !== 'object' || value === null) return file.fail(path, 'expected fields here, such as "verify:"');
  const parsed = parseDocument(SenderDocument, value);
  const problem = parsed.ok ? senderProblem(definitionOf(parsed.value)) : parsed.detail;
  return parsed.ok && !problem ? definitionOf(parsed.value) : file.fail([...path, ...pathIn(problem!)], problem!);
}
