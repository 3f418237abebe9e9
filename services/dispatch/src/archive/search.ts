import { stringifyJson } from '#libs/model';
import { readStoredBody } from '#libs/signatures';
import { findProfile } from '#libs/vendors';

const AROUND_BYTES = 60;

/** A shorter text would be found by chance in signatures and images. */
const MIN_BASE64_BYTES = 8;

/** Libraries differ in how they write a space, in the case of their escapes, and in which marks they escape. */
function inForm(text: string): string[] {
  const strict = new URLSearchParams({ '': text }).toString().slice(1);
  const lowerCase = strict.replace(/%../g, (escape) => escape.toLowerCase());
  // Through bytes, since half a surrogate pair would throw.
  return [strict, strict.replaceAll('+', '%20'), lowerCase, encodeURIComponent(String(Buffer.from(text)))];
}

/** The ways in which senders write a text: as it is, inside a JSON string with the usual escapes, and either in a form. */
export function spellingsOf(text: string): Buffer[] {
  const json = JSON.stringify(text).slice(1, -1);
  const hex = (unit: string): string => unit.charCodeAt(0).toString(16).padStart(4, '0');
  const inJson = [
    json,
    json.replace(/[^ -~]/g, (unit) => `\\u${hex(unit)}`),
    json.replace(/[^ -~]/g, (unit) => `\\u${hex(unit).toUpperCase()}`),
    json.replace(/[<>&]/g, (unit) => `\\u${hex(unit)}`),
  ].flatMap((each) => [each, each.replaceAll('/', '\\/')]);
  const plain = [...new Set([text, ...inJson])];
  return [...new Set([...plain, ...plain.flatMap(inForm)])].map((each) => Buffer.from(each));
}

/** The event that a vendor has encoded in a body, as in a JWT. Undefined for other vendors. */
export function decodedOf(profile: string | null, body: Buffer, contentType: string | null): Buffer | undefined {
  if (!findProfile(profile ?? '')?.layers) return undefined;
  const data = readStoredBody(profile, body, contentType);
  return data === undefined ? undefined : Buffer.from(stringifyJson(data));
}

/**
 * Tells whether a body has the text inside base64. Wherever the text starts, its whole groups of three bytes are written
 * in one of three ways. So it looks for those, and decodes only what surrounds them.
 */
export function inBase64(text: Buffer): (body: Buffer) => boolean {
  const middles = (text.length < MIN_BASE64_BYTES ? [] : [0, 1, 2]).flatMap((skipped) => {
    const groups = text.subarray(skipped, text.length - ((text.length - skipped) % 3));
    const alphabets = new Set([groups.toString('base64'), groups.toString('base64url')]);
    return [...alphabets].map((each) => ({ middle: Buffer.from(each), charactersBefore: skipped > 0 ? 4 : 0 }));
  });
  return (body) =>
    middles.some(({ middle, charactersBefore }) => {
      for (let at = body.indexOf(middle); at >= 0; at = body.indexOf(middle, at + 1)) {
        const around = body.toString('latin1', Math.max(at - charactersBefore, 0), at + middle.length + 4);
        if (Buffer.from(around, 'base64').includes(text)) return true;
      }
      return false;
    });
}

/** The first mention with a little of what surrounds it, or undefined if there is none. */
export function excerptOf(body: Buffer, spellings: readonly Buffer[]): string | undefined {
  for (const spelling of spellings) {
    const at = body.indexOf(spelling);
    if (at < 0) continue;
    const excerpt = body.toString('utf8', Math.max(at - AROUND_BYTES, 0), at + spelling.length + AROUND_BYTES);
    // Either end may have cut a character in two.
    return excerpt.replace(/^\uFFFD+|\uFFFD+$/g, '');
  }
  return undefined;
}
