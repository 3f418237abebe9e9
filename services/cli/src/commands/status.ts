import { type Command, Option } from 'commander';
import type { CountsOverTime } from '#libs/api';
import type { CountedPeriod } from '#libs/api/documents';
import { concernFinding, printFindings } from '../doctor/findings.js';
import { filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { formatTable, print, printJson, safe } from '../shared/output.js';
import { terminalWidth } from '../shared/table.js';
import { apiCommand, type Options } from '../shared/verbs.js';

const BARS = '▁▂▃▄▅▆▇█';
const MEASURES = ['admitted', 'ignored', 'refused', 'failed'] as const;
/** Not imported, since `#libs/api/documents` loads the validators. */
const PERIODS = ['1h', '24h', '7d', '30d'] satisfies CountedPeriod[];

/** Where there are more counts than `room`, a bar stands for several. They are grouped from the newest backwards. */
function barsOf(counts: number[], room: number): string {
  const size = Math.max(1, Math.ceil(counts.length / Math.max(room, 1)));
  const sums: number[] = [];
  for (let end = counts.length; end > 0; end -= size)
    sums.unshift(counts.slice(Math.max(end - size, 0), end).reduce((sum, count) => sum + count));
  const most = Math.max(...sums);
  return sums.map((sum) => (sum === 0 ? '·' : BARS[Math.ceil((sum / most) * BARS.length) - 1])).join('');
}

function chartOf({ totals, steps }: CountsOverTime): string {
  const labels = MEASURES.map((name) => [name, totals[name]]);
  const room = terminalWidth() - Math.max(...labels.map(([, total]) => `  admitted  ${total}  `.length));
  const bars = MEASURES.map((name) =>
    barsOf(
      steps.map((step) => step[name]),
      room,
    ),
  );
  return formatTable(
    labels.map((label, row) => [...label, bars[row]]),
    '  ',
  );
}

async function status(options: Options & { period: CountedPeriod; source?: string; routine?: string }): Promise<void> {
  const client = connect(options);
  const { period, source, routine } = options;
  const of = (source ?? routine) === undefined ? {} : filtersOf(options, await Catalog.read(client));
  const [counts, all] = await Promise.all([
    client.call('readCounts', { query: Object.assign({ period }, of) }),
    client.call('listConcerns', {}),
  ]);
  const concerns = all.concerns.filter(({ connection_id, routine_id }) =>
    of.routine_id ? routine_id === of.routine_id : connection_id === (of.connection_id ?? connection_id),
  );
  if (options.json) return printJson({ ...counts, concerns });
  const { delivery } = counts;
  const times = delivery ? `\n  delivered in ${delivery.mean_ms} ms on average, and ${delivery.max_ms} ms at most` : '';
  const title = safe(source ?? routine ?? client.target.workspaceId);
  print(`${title}, the last ${period}\n${chartOf(counts)}${times}\n`);
  if (concerns.length === 0) print('Nothing needs attention.');
  printFindings(concerns.map(concernFinding));
}

export function define(command: Command): void {
  apiCommand(command)
    .addOption(new Option('--period <period>', 'how far back to count').choices(PERIODS).default('24h'))
    .addOption(new Option('--source <source>', "only this source's, by name, vendor or id").conflicts('routine'))
    .option('--routine <routine>', "only this routine's, by name or id")
    .action(status);
}
