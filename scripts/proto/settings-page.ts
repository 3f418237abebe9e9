import { type Setting, SETTINGS } from '#libs/runtime';
import { code, page, table } from './markdown.js';

/** An error says it in full, and the table only the range. */
function formOf(expected: string): string {
  return expected.replace(/^a whole number from (.*), in digits only$/, '$1');
}

export function settingsPage(): string {
  const rows = Object.values<Setting>(SETTINGS).map(({ name, description, format, otherwise, default: value }) => {
    const fallback = value === undefined ? (otherwise ?? 'none') : code(JSON.stringify(value).replaceAll('"', ''));
    return [code(name), fallback, description, formOf(format.expected)];
  });
  return page('libs/runtime/src/settings/table.ts', 'Settings', [
    'Hookwell reads these environment variables once, at start. An empty one counts as unset, and a number is digits only.\n' +
      'The variables of the command line are in [cli.md](cli.md).',
    'Any value can come from a file instead: `HOOKWELL_DATABASE_URL_FILE` names the file that holds `HOOKWELL_DATABASE_URL`.\n' +
      "A service can have its own two server URLs, such as `HOOKWELL_RECEIPTS_NATS_URL`, which win over the process's.",
    table(['Variable', 'Default', 'Meaning', 'Takes'], rows),
  ]);
}
