// Lists, which fit the terminal. Piped output is never cut or folded.
import { eastAsianWidth } from 'get-east-asian-width';
import { type Cell, print, textOf } from './output.js';

const GAP = '  ';
const LEAST_WIDTH = 12;

/** An id, perhaps after one word, or a time. People copy these, and a part of one is of no use. */
const UNCUT = /^(?:(?:[a-z]{1,8} )?[a-z]{1,8}_[0-9a-z]{20,32}|ws_[\w-]+|custom_\w+|\d{4}-\d\d-\d\dT[\d:.]+Z)$/;
const ASCII = /^[ -~]*$/;
const INVISIBLE = /^[\p{Mark}\p{Default_Ignorable_Code_Point}]+$/u;
const EMOJI = /\p{Emoji_Presentation}|\p{Emoji}\ufe0f/u;

let segmenter: Intl.Segmenter | undefined;

/** Each character as a reader sees it, with its accents, and how many of the terminal's cells it takes. */
function* charactersOf(text: string): Generator<[character: string, width: number]> {
  for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    if (INVISIBLE.test(segment)) yield [segment, 0];
    else yield [segment, EMOJI.test(segment) ? 2 : eastAsianWidth(segment.codePointAt(0)!)];
  }
}

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : [...charactersOf(text)].reduce((sum, [, width]) => sum + width, 0);
}

function cut(text: string, room: number): string {
  if (widthOf(text) <= room) return text;
  let [kept, used] = ['', 1];
  for (const [character, width] of charactersOf(text)) {
    if ((used += width) > room) break;
    kept += character;
  }
  return `${kept}…`;
}

interface Column {
  index: number;
  width: number;
  /** It is cut no further than this. */
  least: number;
}

function columnsOf(rows: string[][]): Column[] {
  const columns: Column[] = [];
  for (const row of rows) {
    for (const [index, text] of row.entries()) {
      const [column, width] = [(columns[index] ??= { index, width: 0, least: 0 }), widthOf(text)];
      column.width = Math.max(column.width, width);
      column.least = Math.max(column.least, UNCUT.test(text) ? width : Math.min(width, LEAST_WIDTH));
    }
  }
  return columns;
}

function spanOf(columns: Column[], field: 'width' | 'least'): number {
  return columns.reduce((sum, column) => sum + column[field], GAP.length * (columns.length - 1));
}

/** The columns of each line that a row takes. The widest are narrowed first, and those that still have no room go below. */
function layOut(columns: Column[], room: number): Column[][] {
  const lines: Column[][] = [];
  const roomOf = (line: number): number => room - (line > 0 ? GAP.length : 0);
  for (const column of columns) {
    const last = lines.at(-1);
    if (last && spanOf([...last, column], 'least') <= roomOf(lines.length - 1)) last.push(column);
    else lines.push([column]);
  }
  for (const [at, line] of lines.entries()) {
    for (let excess = spanOf(line, 'width') - roomOf(at); excess > 0; excess--) {
      const [widest] = line.filter(({ width, least }) => width > least).sort((a, b) => b.width - a.width);
      if (!widest) break;
      widest.width--;
    }
  }
  return lines;
}

/** The text of each row, which has several lines where one cannot hold it in `room` cells. */
export function fitRows(rows: readonly (readonly Cell[])[], indent = '', room = terminalWidth()): string[] {
  const texts = rows.map((row) => row.map(textOf));
  const lines = layOut(columnsOf(texts), room - indent.length);
  return texts.map((row) =>
    lines
      .map((line, at) => {
        const cells = line.map(({ index, width }) => {
          const text = cut(row[index] ?? '', width);
          return text + ' '.repeat(width - widthOf(text));
        });
        return (indent + (at > 0 ? GAP : '') + cells.join(GAP)).trimEnd();
      })
      .filter((line, at) => at === 0 || line !== '')
      .join('\n'),
  );
}

/** Infinity for a pipe. */
export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Infinity;
}

export function printTable(rows: readonly (readonly Cell[])[], indent = ''): void {
  print(fitRows(rows, indent).join('\n'));
}
