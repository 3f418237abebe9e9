/** What takes no room or looks like a space, though a filter or a model reads it. A whole emoji keeps its joiners. */
const INVISIBLE = new RegExp(
  String.raw`(\p{RGI_Emoji}|\r\n|[\n\t ])|[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`,
  'gv',
);

function codeOf(character: string): string {
  return `⟨U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}⟩`;
}

/** For a reviewer: a copy in which each text, however deep, has its invisible characters written out. */
export function spelledOut<Value>(value: Value): Value {
  if (typeof value === 'string')
    return value.replace(INVISIBLE, (found, plain?: string) => plain ?? codeOf(found)) as Value;
  if (Array.isArray(value)) return value.map(spelledOut) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, spelledOut(each)])) as Value;
}
