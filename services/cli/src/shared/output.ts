import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { parseArgs } from 'node:util';
import { Option } from 'commander';

/** What a terminal obeys instead of showing: control characters, and the marks that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Outside text as one harmless line. */
export function safe(text: string): string {
  return text.replace(UNPRINTABLE, escape);
}

function safeLines(text: string): string {
  return `${text.split('\n').map(safe).join('\n')}\n`;
}

/** A command's result, on stdout. Line ends are kept, so pass outside text through `safe` first. */
export function print(text = ''): void {
  process.stdout.write(safeLines(text));
}

/** Progress and advice, on stderr, so that the result can be piped. */
export function note(text = ''): void {
  process.stderr.write(safeLines(text));
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as JSON');
}

/** The escapes that make it safe are JSON's own, so it parses to the same value. Big integers keep their digits. */
export function printJson(value: unknown): void {
  const mark = randomUUID();
  const text = JSON.stringify(value, (_name, each: unknown) => (typeof each === 'bigint' ? mark + each : each), 2);
  print(text.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1'));
}

export type Cell = string | number | null | undefined;

export function textOf(cell: Cell): string {
  return safe(String(cell ?? '-'));
}

/** Labels beside values that must stay whole, such as URLs and commands. A list takes `printTable`. */
export function formatTable(rows: readonly (readonly Cell[])[], indent = ''): string {
  const texts = rows.map((row) => row.map(textOf));
  const widths: number[] = [];
  for (const row of texts) row.forEach((text, column) => (widths[column] = Math.max(widths[column] ?? 0, text.length)));
  return texts
    .map(
      (row) =>
        indent +
        row
          .map((text, column) => text.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
    )
    .join('\n');
}

type Facts = readonly (readonly [label: string, value: Cell])[];

/** One thing's fields, a line each, less those that it lacks. */
export function formatFacts(facts: Facts, indent = ''): string {
  return formatTable(
    facts.filter(([, value]) => value !== null && value !== undefined),
    indent,
  );
}

export function printFacts(facts: Facts, indent = ''): void {
  print(formatFacts(facts, indent));
}

/** Outside text of many lines, set off so that none of them can pass for the command's own. */
export function quoted(text: string, indent = ''): string {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `${indent}| ${safe(line.replaceAll('\t', '  '))}`)
    .join('\n');
}

export function amount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** How this user calls the CLI, for advice that can be pasted: `./hookwell` in a clone. */
export function commandName(): string {
  const script = process.argv[1] ?? '';
  return relative('.', script) === 'hookwell' ? './hookwell' : 'hookwell';
}

/** A next step that acts on a workspace. It repeats this call's `--workspace`, or pasting it would act on another. */
export function commandInWorkspace(words: string): string {
  const { workspace } = parseArgs({ strict: false, options: { workspace: { type: 'string' } } }).values;
  return `${commandName()} ${words}${typeof workspace === 'string' ? ` --workspace ${workspace}` : ''}`;
}
