import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { describeMachine } from './harness/machine.js';
import { type Options, upTo } from './harness/options.js';
import { print, printTable } from './harness/report.js';
import type { Scenario } from './harness/scenario.js';
import { interrupted, Scope, stopOnInterrupt } from './harness/scope.js';

/** Each file in `scenarios/` is one scenario, named after the file. */
async function loadScenarios(): Promise<Map<string, Scenario>> {
  const scenarios = new Map<string, Scenario>();
  for (const file of readdirSync(join(import.meta.dirname, 'scenarios')).sort()) {
    if (!file.endsWith('.js')) continue;
    const { scenario } = (await import(`./scenarios/${file}`)) as { scenario: Scenario };
    scenarios.set(file.slice(0, -'.js'.length), scenario);
  }
  return scenarios;
}

const scenarios = await loadScenarios();
const command = new Command('npm run bench --')
  .argument('[scenario...]', 'the scenarios to run, or "all"; without any, the default set')
  .option('--list', 'list the scenarios')
  .option('--rounds <n>', 'measured rounds, after one to warm up', upTo(100), 5)
  .option('--events <n>', "events in a round, in place of each scenario's own number", upTo(200_000))
  .option('--seconds <n>', 'how long the scenarios that watch memory and idle CPU last', upTo(7200))
  .option('--stored <n>', 'receipts in the large store', upTo(20_000_000), 2_000_000)
  .option('--profile', "write a CPU profile of each of Hookwell's processes into bench/profiles")
  .parse();
const options = command.opts<Options & { list?: boolean }>();

function chosenNames(): string[] {
  const names = [...scenarios.keys()];
  if (command.args.length === 0) return names.filter((name) => scenarios.get(name)?.byDefault);
  const unknown = command.args.find((name) => name !== 'all' && !scenarios.has(name));
  if (unknown) command.error(`There is no scenario ${JSON.stringify(unknown)}. Choose from: all, ${names.join(', ')}.`);
  return command.args.includes('all') ? names : command.args;
}

async function runScenarios(names: string[]): Promise<void> {
  stopOnInterrupt();
  print(describeMachine());
  for (const name of names) {
    const scenario = scenarios.get(name)!;
    print(`\n== ${name}: ${scenario.summary}`);
    try {
      await Scope.use(name, options, (scope) => scenario.run(scope, options));
    } catch (error) {
      process.exitCode = 1;
      console.error(`${name} did not finish:`, interrupted.aborted ? interrupted.reason : error);
    }
    if (interrupted.aborted) return;
  }
}

if (options.list) {
  printTable(
    [...scenarios].map(([name, each]) => [name, each.summary + (each.byDefault ? ' (default)' : '')]),
    2,
  );
} else {
  await runScenarios(chosenNames());
}
