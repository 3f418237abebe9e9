import type { Profile } from '#libs/vendors';

const MAX_HEADERS = 32;
/** Half of what a Node server takes in all, which leaves room for the event's own headers. */
const MAX_HEADER_BYTES = 8192;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
const HEADER_VALUE = /^[\t -~]*$/;
const FRAMING =
  /^(?:host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-(?:length|encoding)|proxy-.*|webhook-(?:id|timestamp|signature))$/;

function signedHeadersOf({ scheme: { signature, timestamp, signedId }, spec }: Profile): string[] {
  const time = timestamp && !('item' in timestamp.at) ? timestamp.at : [];
  return [spec.header, ...signature.at, ...time, ...(signedId ?? [])].map((name) => name.toLowerCase());
}

/** Whether a header, by its name in lower case, frames a request or carries its usual signature. */
export function isFraming(name: string): boolean {
  return FRAMING.test(name);
}

/** The headers that a target's own settings cannot give. */
export function reservedBy(signer: Profile | undefined): (name: string) => boolean {
  const signed = signer ? signedHeadersOf(signer) : [];
  return (name) => isFraming(name) || name === 'content-type' || signed.includes(name);
}

export function headersProblem(
  headers: Record<string, unknown>,
  isReserved: (name: string) => boolean,
): string | undefined {
  const entries = Object.entries(headers);
  if (entries.length > MAX_HEADERS) return `there may be ${MAX_HEADERS} at most`;
  const seen = new Set<string>();
  for (const [name, value] of entries) {
    if (!HEADER_NAME.test(name)) return 'a name must be 1 to 128 characters of an HTTP token, without spaces or colons';
    const lowered = name.toLowerCase();
    if (isReserved(lowered)) return `${name} is Hookwell's to set`;
    if (seen.has(lowered)) return `${name} is given twice`;
    if (typeof value !== 'string' || !HEADER_VALUE.test(value)) return `${name} must be one line of ASCII text`;
    seen.add(lowered);
  }
  const tooLarge = JSON.stringify(headers).length > MAX_HEADER_BYTES;
  return tooLarge ? `they may have ${MAX_HEADER_BYTES} bytes in all` : undefined;
}
