import { compileGlob, globExample } from '../filters/glob.js';
import type { Selection } from './selection.js';

type TypeSelection = Pick<Selection, 'trigger' | 'event_type'>;

type TypeTest = (type: string) => boolean;

const compiled = new WeakMap<TypeSelection, TypeTest>();

function listedTypes({ trigger }: Partial<TypeSelection>): string[] | undefined {
  return (trigger?.type === 'subscription' && trigger.event_types) || undefined;
}

function compile(selection: TypeSelection): TypeTest {
  const own = compileGlob(selection.event_type ?? '*', '*');
  const listed = (listedTypes(selection) ?? ['*']).map((pattern) => compileGlob(pattern, '*'));
  return (type) => own(type) && listed.some((matches) => matches(type));
}

/** The type must fit `event_type` and one of the trigger's `event_types`. An event without a type fits only `*`. */
export function takesType(selection: TypeSelection, type: string | null): boolean {
  if (selection.event_type === null && !listedTypes(selection)) return true;
  let test = compiled.get(selection);
  if (!test) compiled.set(selection, (test = compile(selection)));
  return test(type ?? '');
}

/** A type that the routine takes: the first such of `preferred`, or else one made from its patterns. */
export function exampleType(selection: TypeSelection, preferred: readonly string[]): string | undefined {
  const patterns = [selection.event_type ?? [], listedTypes(selection) ?? []].flat();
  const named = patterns.map((pattern) => globExample(pattern, '*'));
  const joined = named.flatMap((type) => [type + named[0], named[0] + type]);
  return [...preferred, ...named, ...joined].find((type) => takesType(selection, type));
}

/** Only where one side names a single type is it certain that the two have none in common. */
export function typesConflict(selection: TypeSelection): boolean {
  const [own, listed] = [selection.event_type, listedTypes(selection)];
  if (own === null || !listed || exampleType(selection, []) !== undefined) return false;
  return !own.includes('*') || !listed.some((pattern) => pattern.includes('*'));
}

/** Types as people type them: `issues, push` is two. */
export function splitTypes(text: string): string[] {
  return text
    .split(/[,\n]/)
    .map((type) => type.trim())
    .filter(Boolean);
}

/** Finds a slip of the hand among the types that a change brings. Those that were saved before may stay. */
export function typeSlip(before: Partial<TypeSelection>, after: Partial<TypeSelection>): string | undefined {
  const saved = [before.event_type, ...(listedTypes(before) ?? [])];
  const slipIn = (field: string, type?: string | null): string | undefined => {
    if (!type || saved.includes(type)) return undefined;
    if (type !== type.trim()) return `${field} a type must not start or end with a space`;
    if (/\p{Cf}/u.test(type))
      return `${field} a type has an invisible character, which came with copying it; type it by hand`;
    if (!type.includes(',')) return undefined;
    return `${field} a type has a comma. A routine on a source can list several types, one by one. In any type, * stands for any characters, a comma too`;
  };
  const inList = listedTypes(after)?.map((type) => slipIn('trigger.event_types:', type));
  return slipIn('event_type:', after.event_type) ?? inList?.find(Boolean);
}
