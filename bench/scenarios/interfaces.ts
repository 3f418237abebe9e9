import { install } from '../contenders/hookwell/installation.js';
import { figure, print, printGoal, printTable } from '../harness/report.js';
import type { Options } from '../harness/options.js';
import type { Scenario } from '../harness/scenario.js';
import { Scope } from '../harness/scope.js';
import { timeConfiguring, timePruning } from '../interfaces/configuration.js';
import { timeConsole } from '../interfaces/console.js';
import { timeEvents } from '../interfaces/events.js';
import { timeMcp } from '../interfaces/mcp.js';
import { Site, type Size } from '../interfaces/site.js';

const GROWTH = 10;

async function timeAll(name: string, size: Size, options: Options): Promise<Map<string, number>> {
  const amounts = Object.entries(size).map(([what, count]) => `${figure(count)} ${what}`);
  print(`  The ${name} installation has ${amounts.join(', ')}.`);
  let timesMs = new Map<string, number>();
  await Scope.use('interfaces', options, async (scope) => {
    const site = new Site(scope, await install(scope, name, { HOOKWELL_MAX_ROUTINES: '256' }), size);
    for (const time of [timeConfiguring, timeEvents, timeMcp, timeConsole, timePruning]) await time(site);
    timesMs = site.timesMs;
  });
  return timesMs;
}

export const scenario: Scenario = {
  summary: `the REST API, the CLI, the MCP server and the console, in one installation and in one ${GROWTH} times its size`,
  async run(_scope, options) {
    const { events = 30_000 } = options;
    const sized = (times: number): Size => ({
      events: times * Math.max(Math.ceil(events / GROWTH), 50),
      sources: times * 50,
      routines: times * 24,
      tokens: times * 100,
      workspaces: times * 100,
    });
    const small = await timeAll('small', sized(1), options);
    const large = await timeAll('large', sized(GROWTH), options);
    const rows = [...large].map(([name, ms]) => ({ name, figures: [small.get(name)!, ms, ms / small.get(name)!] }));
    printTable([
      ['Operation', 'small, ms', 'large, ms', 'growth'],
      ...rows.map(({ name, figures }) => [name, ...figures.map(figure)]),
    ]);
    const [worst] = rows.sort((a, b) => b.figures[2]! - a.figures[2]!);
    printGoal(`the greatest growth (${worst!.name})`, worst!.figures[2]!, { atMost: 1.25 * GROWTH });
  },
};
