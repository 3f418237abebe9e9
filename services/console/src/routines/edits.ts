import type { Draft } from './draft.js';
import type { SealedChoice } from './target-draft.js';

/**
 * A draft with each setting of its target as a field of its own. Edits are kept in this form, so that an edit of one
 * setting does not carry old values of the others over what someone else has saved since.
 */
export type FlatDraft = Omit<Draft, 'target'> & {
  targetType: Draft['target']['type'];
  [setting: `text:${string}`]: string | undefined;
  [setting: `sealed:${string}`]: SealedChoice | undefined;
};

/** What the user has changed and not yet saved. */
export type Edits = Partial<FlatDraft>;

export function flatten({ target, ...fields }: Draft): FlatDraft {
  const flat: FlatDraft = { ...fields, targetType: target.type };
  // An empty text means the same as none.
  for (const [name, text] of Object.entries(target.texts)) flat[`text:${name}`] = text || undefined;
  for (const [name, stored] of Object.entries(target.sealed)) flat[`sealed:${name}`] = stored?.choice;
  return flat;
}

export function withEdits(stored: Draft, { targetType, ...edits }: Edits): Draft {
  const { type, texts, sealed } = structuredClone(stored.target);
  const fields: Record<string, unknown> = {};
  for (const [field, value] of Object.entries(edits)) {
    const [kind, name] = field.split(':');
    if (name === undefined) fields[field] = value;
    else if (kind === 'text') texts[name] = (value as string | undefined) ?? '';
    else if (sealed[name]) sealed[name].choice = value as SealedChoice;
  }
  return { ...stored, ...fields, target: { type: targetType ?? type, texts, sealed } };
}
