import type { RE2JS } from 're2js';

type Engine = typeof import('re2js');

interface NodeGlobals {
  process: { getBuiltinModule(id: 'module'): { createRequire(from: string): (id: 're2js') => Engine } };
}

/** Loaded at first use, since it would add 10 ms to the start of every command. */
let engine: Engine | undefined;

/** A browser cannot load a module in the middle of a call, so it must await this before it compiles an expression. */
export async function loadRegexEngine(): Promise<void> {
  engine ??= await import('re2js');
}

/** RE2's syntax, matched in time that is linear in the text. Throws if the pattern is not valid. */
export function compileRegex(pattern: string): RE2JS {
  engine ??= (globalThis as unknown as NodeGlobals).process.getBuiltinModule('module').createRequire(import.meta.url)(
    're2js',
  );
  return engine.RE2JS.compile(pattern);
}

const ATOM = /(\\.|\[(?:\\.|[^\\\]])+\]|[^\\])(?:([*?+])|\{(\d{1,3})[\d,]*\})?\??/gsu;
const CLASS_EXAMPLES: Record<string, string> = { '\\d': '1', '\\w': 'a', '\\s': ' ', '\\S': 'a', '\\b': '', '.': 'a' };

function atomExample(atom: string): string {
  if (atom.startsWith('[')) return atom[1] === '^' ? 'x' : atomExample(/\\.|./su.exec(atom.slice(1))![0]);
  return CLASS_EXAMPLES[atom] ?? (/^[$^()]$/.test(atom) ? '' : atom.replace(/^\\/, ''));
}

/** A guess at text that matches: the first of any alternatives, and the fewest repeats. The caller checks it. */
export function regexExample(pattern: string): string {
  return pattern
    .replace(/\(\?[a-zA-Z]+\)|(?<=\()\?:|(?<!\\)\|[^)]*/g, '')
    .replace(ATOM, (_all, atom: string, repeat?: string, least?: string) =>
      atomExample(atom).repeat(Number(least ?? (repeat === '*' || repeat === '?' ? 0 : 1))),
    );
}
