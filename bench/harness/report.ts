import { total, type Usage } from './usage.js';

export type Goal = { atLeast: number } | { atMost: number } | { below: number };

/** Shows what is going on, on a terminal only, in one line that the next output replaces. */
export function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export function print(text: string): void {
  progress('');
  console.log(text);
}

export function figure(value: number): string {
  return value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** Columns after the first `textColumns` are aligned to the right. */
export function printTable(rows: string[][], textColumns = 1): void {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number): string =>
    column < textColumns ? cell.padEnd(widths[column]!) : cell.padStart(widths[column]!);
  print(`\n${rows.map((row) => `  ${row.map(pad).join('   ')}`.trimEnd()).join('\n')}\n`);
}

export function printUsage(title: string, usage: Usage): void {
  const parts = Object.entries(usage).map(([label, value]) => `${label} ${figure(value)}`);
  if (parts.length > 0) print(`  ${title}: ${figure(total(usage))} = ${parts.join(', ')}`);
}

function judge(value: number, goal: Goal): [met: boolean, wanted: string] {
  if ('atLeast' in goal) return [value >= goal.atLeast, `at least ${goal.atLeast}`];
  return 'atMost' in goal
    ? [value <= goal.atMost, `at most ${goal.atMost}`]
    : [value < goal.below, `below ${goal.below}`];
}

export function printGoal(what: string, value: number, goal: Goal, unit = 'x'): void {
  const [met, wanted] = judge(value, goal);
  print(`  ${met ? 'met  ' : 'SHORT'}  ${what}: ${figure(value)}${unit} (goal: ${wanted}${unit})`);
}
