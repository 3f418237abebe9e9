import { randomInt } from 'node:crypto';
import { Command } from 'commander';
import { findNats, findPostgres } from '#cli/servers';
import { describeMachine } from '../../bench/harness/machine.js';
import { upTo } from '../../bench/harness/options.js';
import { figure, print, printTable } from '../../bench/harness/report.js';
import { interrupted, stopOnInterrupt } from '../../bench/harness/scope.js';
import { FAULTS, SHORT_FORM } from './faults/index.js';
import { Random } from './random.js';
import { runFaults, seconds } from './run.js';
import { runWithout, SAFEGUARDS } from './safeguards.js';
import type { Pace } from './trial.js';

const command = new Command('npm run test:chaos --')
  .argument('[name...]', 'the faults to strike with, or the safeguards to take out; without any, all')
  .option('--list', 'list the faults, or the safeguards')
  .option('--short', 'a few faults with short outages, as CI runs')
  .option('--without', 'take each safeguard out of a copy of the build, and expect the checker to fail')
  .option('--seed <text>', 'make the same choices as an earlier run', String(randomInt(1e9)))
  .option('--rate <n>', 'events a second', upTo(500), 20)
  .option('--patience <seconds>', 'how long each step of a recovery may take', upTo(600), 60)
  .parse();
const options = command.opts<{
  list?: true;
  short?: true;
  without?: true;
  seed: string;
  rate: number;
  patience: number;
}>();
const table = options.without ? SAFEGUARDS : FAULTS;
const unknown = command.args.find((name) => !Object.hasOwn(table, name));
if (unknown) command.error(`There is no ${JSON.stringify(unknown)}. Choose from: ${Object.keys(table).join(', ')}.`);

async function strike(names: string[], random: Random, pace: Pace): Promise<boolean> {
  const results = await runFaults(names, random, pace);
  const rows = results.map(({ name, trial, events }) => {
    const times = [trial.takeoverMs, trial.recoveryMs].map(seconds);
    return [name, trial.passed ? 'ok' : 'FAILED', figure(events), ...times];
  });
  printTable([['fault', '', 'events', 'takeover s', 'recovery s'], ...rows], 2);
  return results.every(({ trial }) => trial.passed);
}

async function main(): Promise<boolean> {
  stopOnInterrupt();
  const [postgres, nats] = [await findPostgres(print), await findNats(print)];
  print(`Seed ${options.seed}. PostgreSQL ${postgres.version}, nats-server ${nats.version}. ${describeMachine()}\n`);
  const all = options.short && !options.without ? SHORT_FORM : Object.keys(table);
  const pace = { rate: options.rate, patienceS: options.patience, short: options.short };
  return (options.without ? runWithout : strike)(
    command.args.length > 0 ? command.args : all,
    new Random(options.seed),
    pace,
  );
}

if (options.list) {
  printTable(
    Object.entries<{ summary: string }>(table).map(([name, { summary }]) => [name, summary]),
    2,
  );
} else {
  const passed = await main().catch((error: unknown) =>
    console.error(interrupted.aborted ? interrupted.reason : error),
  );
  if (!passed) print(`Failed. To make the same choices again, add --seed ${options.seed}`);
  process.exit(passed ? 0 : 1);
}
