import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';
import { split } from 'shlex';
import { ROOT } from '#test/cli';
import { shellBlocksOf } from '#test/pages';
import { programFor } from '../services/cli/src/program.js';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const proseOf = (page: string) => read(page).replace(/```.*?```/gs, '');
const filesIn = (folder: string, pattern: RegExp, recursive = false) =>
  readdirSync(join(ROOT, folder), { recursive, encoding: 'utf8' })
    .filter((path) => pattern.test(path) && !/(^|\/)(node_modules|dist)\//.test(path))
    .map((path) => join(folder, path));

const MANUAL = filesIn('docs', /\.md$/);
const PAGES = [...MANUAL, ...filesIn('.', /\.md$/)];

/** As GitHub makes them from the headings. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page: string): string[] {
  return [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) =>
    link.startsWith('#') ? page + link : join(dirname(page), link),
  );
}

function isBroken(link: string): boolean {
  const [path, anchor] = link.split('#');
  return !existsSync(join(ROOT, path)) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
}

it('has no link to a missing file or heading, from a page or from the code', () => {
  const code = ['libs', 'services', 'deploy', 'examples', 'scripts']
    .flatMap((folder) => filesIn(folder, /\.(tsx?|js|ya?ml|conf|md)$/, true))
    .concat('docker-compose.yml');
  const links = [
    ...PAGES.flatMap((page) => linksOf(page).map((link) => ({ from: page, link }))),
    ...code.flatMap((from) =>
      (read(from).match(/(?<![\w/])docs\/[\w-]+\.md(#[\w-]+)?/g) ?? []).map((link) => ({ from, link })),
    ),
  ];
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ link }) => isBroken(link))).toEqual([]);
});

it('lists every page in the index', () => {
  const listed = ['docs/README.md', ...linksOf('docs/README.md')];
  expect(MANUAL.filter((page) => !listed.includes(page))).toEqual([]);
});

it('shows only commands and options that exist', async () => {
  const lines = PAGES.flatMap(shellBlocksOf).flatMap((block) => block.replaceAll('\\\n', ' ').split('\n'));
  const calls = lines.flatMap(
    (line) => /(?:^|\.\/|hookwell )hookwell ([a-z].*?)(?: +(?:#|\||--) .*|\).*)?$/.exec(line)?.[1] ?? [],
  );
  expect(calls.length).toBeGreaterThan(30);
  for (const call of calls) {
    const words = split(call);
    const command = (await programFor(words)).commands.find((each) => each.name() === words[0]);
    const verb = command?.commands.find((each) => each.name() === (/^[a-z]/.test(words[1] ?? '') ? words[1] : 'list'));
    const known = [command, verb].flatMap((each) => each?.options ?? []).map(({ long }) => long);
    const unknown = words.filter((word) => word.startsWith('--') && !known.includes(word));
    expect({ call, exists: command !== undefined, unknown }).toEqual({ call, exists: true, unknown: [] });
  }
});
