import { SOURCE_SETTINGS } from '#libs/api';
import { OPERANDS, OPERATORS } from '#libs/model';
import { type Input, type Setting, TARGET_KINDS } from '#libs/targets';
import { code, escaped, page, table } from './markdown.js';

function sourceTable(): string {
  const rows = Object.entries(SOURCE_SETTINGS).map(([name, { input, help, default: value }]) => [
    code(name),
    code(JSON.stringify(value)),
    typeof input === 'string'
      ? input
      : input.map(([choice, words]) => `${code(JSON.stringify(choice))}: ${words}`).join('; '),
    escaped(help),
  ]);
  return table(['Field', 'Default over REST', 'Takes', 'Meaning'], rows);
}

function formOf(input: Input): string {
  if ('options' in input) return input.options.map(([value]) => code(value)).join(', ');
  if ('max' in input) return `${input.type} from ${input.min} to ${input.max}`;
  return 'maxLength' in input ? `up to ${input.maxLength} characters` : input.type;
}

function targetRow([name, setting]: [string, Setting]): string[] {
  const { flag, input, help, title, sealed, unset = 'none' } = setting;
  return [
    code(name),
    flag ? code(flag) : '',
    setting.default === undefined ? unset : code([setting.default].flat().join(', ')),
    formOf(input),
    escaped(help ?? `${title}.`) + (sealed ? ` Sealed; a read has ${code(sealed.shownAs)}.` : ''),
  ];
}

function targetSections(): string[] {
  return Object.entries(TARGET_KINDS).flatMap(([type, { about, settings }]) => {
    const rows = Object.entries(settings).map(targetRow);
    const tables = rows.length > 0 ? [table(['Field', 'Option', 'Default', 'Takes', 'Meaning'], rows)] : [];
    return [`### ${type}`, escaped(about), ...tables];
  });
}

function operatorTable(): string {
  const rows = Object.entries(OPERATORS).map(([name, { symbol, title, takes }]) => [
    code(name),
    code(symbol ?? name),
    title,
    OPERANDS[takes].words,
  ]);
  return table(['`op`', 'In `--filter`', 'What is found…', '`value`'], rows);
}

export function fieldsPage(): string {
  return page('libs/api, libs/targets and libs/model', 'Fields', [
    'Explained in [sources.md](sources.md), [targets.md](targets.md) and [filters.md](filters.md).',
    '## Sources',
    sourceTable(),
    '## Targets',
    ...targetSections(),
    '## Filter operators',
    operatorTable(),
  ]);
}
