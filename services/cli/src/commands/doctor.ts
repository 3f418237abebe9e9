import type { Command } from 'commander';
import { readSettings } from '#libs/runtime';
import { checkBroker } from '../doctor/broker.js';
import { type Finding, printFindings } from '../doctor/findings.js';
import { checkDataFolder, checkStopped } from '../doctor/machine.js';
import { checkClock, checkServer, probe } from '../doctor/server.js';
import { type Client, connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { amount, commandName, printJson } from '../shared/output.js';
import { apiCommand, type Options } from '../shared/verbs.js';

type Report = (finding: Finding) => void;

function problemOf(name: string, error: unknown): Finding {
  const [detail = '', ...rest] = (error as Error).message.split('\n');
  return { severity: 'problem', name, detail, advice: rest.join(' ') || undefined };
}

/** Says whether the API answered. */
async function examine(options: Options, report: Report): Promise<boolean> {
  const settings = readSettings();
  let client: Client | undefined;
  try {
    client = connect(options);
  } catch (error) {
    if (!(error instanceof CliError && error.exitCode === EXIT.unreachable)) throw error;
    report(problemOf('API', error));
  }
  const isHere = !client || client.target.local !== undefined;
  const advice = isHere ? `Start it with "${commandName()} up".` : 'Check HOOKWELL_URL, and that the server runs.';
  const api = client && (await probe('API', client.target.url, advice));
  if (api) report(api.finding);
  if (isHere) for (const finding of checkDataFolder(settings)) report(finding);
  if (!client || !api?.response) {
    if (isHere) for await (const finding of checkStopped(settings)) report(finding);
    return false;
  }
  for (const finding of checkClock(api.response, Date.now())) report(finding);
  const natsUrl = client.target.local?.nats_url ?? settings.natsUrl?.reveal();
  if (natsUrl) for await (const finding of checkBroker(natsUrl)) report(finding);
  try {
    for await (const finding of checkServer(client)) report(finding);
  } catch (error) {
    report(problemOf('API', error));
  }
  return true;
}

async function doctor(options: Options): Promise<void> {
  const findings: Finding[] = [];
  const report: Report = (finding) => {
    findings.push(finding);
    if (!options.json) printFindings([finding]);
  };
  const answered = await examine(options, report).catch((error: unknown) => report(problemOf('Settings', error)));
  const { length } = findings.filter(({ severity }) => severity === 'problem');
  if (options.json) printJson({ ok: length === 0, findings });
  if (length > 0)
    throw new CliError(`Found ${amount(length, 'problem')}.`, answered === false ? EXIT.unreachable : EXIT.failed);
}

export function define(command: Command): void {
  apiCommand(command)
    .description(
      "Check the settings, the data folder, each listener, the broker's version, the clock, the token and what needs attention. When the " +
        'server is down, it looks for why. The exit code is 1 for a problem, 3 if the API does not answer, and 0 for warnings.',
    )
    .action(doctor);
}
