/** What stands for other text: in a glob `*` and `?`, and in an event type only `*`. A backslash makes one literal. */
export type Wildcards = '*?' | '*';

const STAR = /(?<!\\)\*/;
const TOKENS: Record<Wildcards, RegExp> = { '*?': /\\[*?]|./gsu, '*': /\\\*|./gsu };
const REGEX_SYNTAX = /[$()*+./?[\\\]^{|}]/;

/** The parts between the stars, each as its characters. Null is any one character. */
function partsOf(pattern: string, wildcards: Wildcards): (string | null)[][] {
  const characterOf = (token: string): string | null =>
    token === '?' && wildcards === '*?' ? null : token.replace(/^\\(?=.)/, '');
  return pattern.split(STAR).map((part) => (part.match(TOKENS[wildcards]) ?? []).map(characterOf));
}

/**
 * Finds each part once, at its first place after the part before it. The expressions have no repetition, so nothing
 * backtracks and the time is linear in the text.
 */
export function compileGlob(pattern: string, wildcards: Wildcards): (text: string) => boolean {
  if (!/[*?]/.test(pattern)) return (text) => text === pattern;
  const finders = partsOf(pattern, wildcards).flatMap((part, index, { length }) => {
    if (part.length === 0) return [];
    const source = part.map((character) => character?.replace(REGEX_SYNTAX, '\\$&') ?? '.').join('');
    return new RegExp(index === length - 1 ? `${source}$` : source, index === 0 ? 'suy' : 'sug');
  });
  return (text) => {
    let from = 0;
    for (const finder of finders) {
      finder.lastIndex = from;
      if (!finder.test(text)) return false;
      from = finder.lastIndex;
    }
    return true;
  };
}

export function globExample(pattern: string, wildcards: Wildcards): string {
  return partsOf(pattern, wildcards)
    .map((part) => part.map((character) => character ?? 'x').join(''))
    .join('test');
}

/** The event type's pattern that matches only this text. */
export function literalType(text: string): string {
  return text.replaceAll('*', '\\*');
}
