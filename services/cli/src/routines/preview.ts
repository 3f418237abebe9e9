import { ApiError, logsOf } from '#libs/client';
import type { Client } from '../shared/client.js';
import { note, print, printFacts, printJson, quoted } from '../shared/output.js';
import type { Options } from '../shared/verbs.js';

/** Shows what a transform makes of one stored event. */
export async function preview(client: Client, transform: string, evidence_id: string, options: Options): Promise<void> {
  const printLogs = (logs: string[]): void => logs.forEach((line) => note(quoted(line)));
  const tried = await client.call('tryTransform', { body: { transform, evidence_id } }).catch((error: unknown) => {
    if (error instanceof ApiError) printLogs(logsOf(error));
    throw error;
  });
  if (options.json) return printJson({ evidence_id, ...tried });
  printLogs(tried.logs);
  printFacts([['Event', evidence_id], ['Path', tried.path], ['Query', tried.query], ...Object.entries(tried.headers)]);
  print(tried.body === null ? 'It returns null, which cancels the run.' : quoted(tried.body));
  note('Nothing was sent or saved.');
}
