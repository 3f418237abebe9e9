import type { BatchResult, Info } from '#libs/api';
import { ApiError } from '#libs/client';
import { forOneRequest, importPublicKek } from '#libs/secrets';
import type { Client } from '../shared/client.js';
import { CliError } from '../shared/failure.js';
import { safe } from '../shared/output.js';
import type { Prepared, Step } from './steps.js';
import { pathIn, type YamlFile } from './yaml-file.js';

export interface Taken extends Prepared {
  /** Of the step's last write. It is empty in a dry run. */
  result: BatchResult;
}

/** Sends every step in one request, which the server makes whole or not at all. A refusal names the step's line. */
export async function sendSteps(
  client: Client,
  file: YamlFile,
  steps: Step[],
  { info, dryRun }: { info: Info; dryRun: boolean },
): Promise<Taken[]> {
  const kek = forOneRequest(await importPublicKek(info.kek_public_key));
  const prepared = await Promise.all(steps.map(async (step) => step.prepare(client, kek)));
  try {
    const writes = prepared.flatMap((each) => each.writes);
    const { results } = await client.call('writeBatch', { body: { writes, dry_run: dryRun } });
    let count = 0;
    return prepared.map((each) => ({ ...each, result: results[(count += each.writes.length) - 1] ?? {} }));
  } catch (error) {
    const [, index, problem] = (error instanceof ApiError && /^writes\.(\d+): (.*)/s.exec(error.message)) || [];
    const step = steps.flatMap((each, at) => prepared[at]!.writes.map(() => each))[Number(index)];
    if (!step || !problem || (dryRun && (error as ApiError).status === 403)) throw error;
    const { path, change } = step;
    const place = path ? file.placeOf([...path, ...pathIn(problem)]) : `deleting the ${change.kind} "${change.name}"`;
    throw new CliError(`${safe(`${place}: ${problem}`)}\nNothing was changed.`);
  }
}
