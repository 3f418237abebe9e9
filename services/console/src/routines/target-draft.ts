import {
  fieldsOf,
  type GivenTarget,
  ownSettingsOf,
  secretsHeld,
  type Setting,
  settingsOf,
  type Target,
  textOf,
} from '#libs/targets';
import { itemsOf, numberOf } from './typed.js';

export type SealedChoice = 'keep' | 'replace' | 'remove';

/** A target as its form holds it. */
export interface TargetDraft {
  type: Target['type'];
  /** What is typed for each setting, by its name. Nothing means the default. */
  texts: Record<string, string | undefined>;
  /** For each sealed setting that has a stored value: what a read shows of it, and what is to become of it. */
  sealed: Record<string, { shown: string; choice: SealedChoice } | undefined>;
}

export function targetDraftOf(target: Target = { type: 'pull' }): TargetDraft {
  const [own, held] = [ownSettingsOf(target), secretsHeld(target)];
  const draft: TargetDraft = { type: target.type, texts: {}, sealed: {} };
  for (const [name, { sealed }] of settingsOf(target.type)) {
    if (!sealed) draft.texts[name] = textOf(own[name]);
    else if (held.includes(name))
      draft.sealed[name] = { shown: textOf(fieldsOf(target)[sealed.shownAs]), choice: 'keep' };
  }
  return draft;
}

function headerOf(line: string, index: number): [string, string] {
  const colon = line.indexOf(':');
  if (colon < 1) throw new Error(`Header ${index + 1} must be written as "Name: value"`);
  return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}

function valueOf({ input, title }: Setting, text: string): unknown {
  if (text === '') return null;
  switch (input.type) {
    case 'number':
      return numberOf(text, title);
    case 'numbers':
      return text.toLowerCase() === 'none' ? [] : itemsOf(text, /[\s,]/).map((item) => numberOf(item, title));
    case 'headers':
      return Object.fromEntries(itemsOf(text, /\n/).map(headerOf));
    default:
      return text;
  }
}

/** Throws what is wrong, in words. */
export function givenTargetOf({ type, texts, sealed }: TargetDraft): GivenTarget {
  const values = settingsOf(type).flatMap(([name, setting]) => {
    const choice = sealed[name]?.choice;
    if (choice === 'replace' && !texts[name]?.trim())
      throw new Error(
        `${setting.title} must not be empty. Enter what replaces the stored value, or choose Keep or Remove`,
      );
    return choice === 'keep' ? [] : [[name, choice === 'remove' ? null : valueOf(setting, texts[name]?.trim() ?? '')]];
  });
  return { type, ...Object.fromEntries(values) } as GivenTarget;
}
