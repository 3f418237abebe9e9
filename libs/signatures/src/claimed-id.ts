import { compilePointer } from '#libs/model';
import { isInBody, type Profile } from '#libs/vendors';
import { bounded, type Message, textAt } from './places.js';

/** A stranger's body is never parsed. Only this much of its start is scanned, which is where senders put an id. */
const SCANNED_BYTES = 2048;

/** A string, a mark or a literal. A string may lack its end, which keeps the scan linear. */
const TOKENS = /"((?:[^"\\]|\\.)*)("?)|[{}[\],]|[\w.+-]+(?=[\s,\]}])/g;

/** The string or whole number at a path of names in the start of some JSON, as it is written there. */
function scan(json: string, path: readonly string[]): string | undefined {
  /** For each open object, the name whose value comes next, or undefined before a name. Null for an open array. */
  const names: (string | null | undefined)[] = [];
  for (const [token, text, end] of json.matchAll(TOKENS)) {
    const last = names.length - 1;
    if (token === '{' || token === '[') names.push(token === '{' ? undefined : null);
    else if (token === '}' || token === ']') names.pop();
    else if (last < 0 || names[last] === null) continue;
    else if (token === ',') names[last] = undefined;
    else if (names[last] === undefined) names[last] = text ?? token;
    else if (names.length === path.length && path.every((name, depth) => name === names[depth]))
      return end ? text : /^\d+$/.exec(token)?.[0];
  }
  return undefined;
}

/** The id by which a refused request can be found. Nothing vouches for it. */
export function claimedIdOf({ id = [] }: Profile, message: Message): string | null {
  const { data, body } = message;
  for (const place of id) {
    const path = data === undefined && body && isInBody(place) && compilePointer(place);
    const text = path ? scan(body.toString('utf8', 0, SCANNED_BYTES), path) : textAt(message, place);
    if (text) return bounded(text);
  }
  return null;
}
