/** Keeps a help text from being read as Markdown or HTML. Code spans stay as they are. */
export function escaped(text: string): string {
  return text.replace(/`[^`]*`|[\\*<[]/g, (found) => (found.length > 1 ? found : `\\${found}`)).replace(/\s+/g, ' ');
}

export function code(text: string | number): string {
  return `\`${text}\``;
}

/** Each cell is Markdown. */
export function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** A page of docs/ that is generated from `source`. */
export function page(source: string, title: string, blocks: string[]): string {
  return [`<!-- Written by "npm run proto" from ${source}. -->`, `# ${title}`, ...blocks].join('\n\n');
}
