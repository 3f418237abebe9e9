import { type Command, Option } from 'commander';
import type { CountsOverTime } from '#libs/api';
import type { CountedPeriod } from '#libs/api/documents';
import { concernFinding, printFindings } from '../doctor/findings.js';
import { connect } from '../shared/client.js';
import { formatTable, print, printJson } from '../shared/output.js';
import { apiCommand, type Options } from '../shared/verbs.js';

const BARS = '▁▂▃▄▅▆▇█';
const PERIODS = ['1h', '24h', '7d', '30d'] satisfies CountedPeriod[];

function countRows({ totals, steps }: CountsOverTime): (string | number)[][] {
  return (['admitted', 'ignored', 'refused', 'failed'] as const).map((name) => {
    const most = Math.max(...steps.map((step) => step[name]));
    const bars = steps.map((step) => (step[name] === 0 ? '·' : BARS[Math.ceil((step[name] / most) * BARS.length) - 1]));
    return [name, totals[name], bars.join('')];
  });
}

async function status(options: Options & { period: CountedPeriod }): Promise<void> {
  const client = connect(options);
  const [counts, { concerns }] = await Promise.all([
    client.call('readCounts', { query: { period: options.period } }),
    client.call('listConcerns', {}),
  ]);
  if (options.json) return printJson({ ...counts, concerns });
  print(`${client.target.workspaceId}, the last ${options.period}\n${formatTable(countRows(counts), '  ')}\n`);
  if (concerns.length === 0) print('Nothing needs attention.');
  printFindings(concerns.map(concernFinding));
}

export function define(command: Command): void {
  apiCommand(command)
    .addOption(new Option('--period <period>', 'how far back to count').choices(PERIODS).default('24h'))
    .action(status);
}
