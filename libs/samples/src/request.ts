import { compilePointer, type JsonValue, parseJsonText, readPointer } from '#libs/model';
import type { Location } from '#libs/vendors';

export const MAX_SAMPLE_BYTES = 2 ** 20;

export interface SampleRequest {
  method: string;
  /** Without its host where the sample has none. */
  url: string;
  headers: [name: string, value: string][];
  body: string;
}

/** Several lines of one name are joined, as the gateway's server joins them. */
export function headerOf({ headers }: SampleRequest, name: string): string | undefined {
  const values = headers.filter(([each]) => each.toLowerCase() === name.toLowerCase()).map(([, value]) => value);
  return values.join(', ') || undefined;
}

export function parametersOf({ url }: SampleRequest): URLSearchParams {
  return new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
}

export function itemsOf(value: string, separator: string | undefined): string[] {
  if (separator === undefined) return [value];
  return value
    .replaceAll(', ', separator)
    .split(separator)
    .map((item) => item.trim());
}

function dataOf(request: SampleRequest): JsonValue | undefined {
  const parsed = parseJsonText(request.body);
  if (parsed.ok) return parsed.value;
  const isForm = /x-www-form-urlencoded/i.test(headerOf(request, 'content-type') ?? '');
  return isForm ? Object.fromEntries(new URLSearchParams(request.body.trimEnd())) : undefined;
}

export function valueAt(request: SampleRequest, at: Location | null | undefined): string | undefined {
  if (!at) return undefined;
  if (at.header !== undefined) return headerOf(request, at.header);
  const value = readPointer(dataOf(request), compilePointer(at.pointer!)!);
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint'
    ? String(value) || undefined
    : undefined;
}

/** The bodies that may have been sent, the pasted one first. Editors change line ends, and request bins indent JSON. */
export function bodiesOf(request: SampleRequest): string[] {
  const chunked = /chunked/i.test(headerOf(request, 'transfer-encoding') ?? '');
  const pasted = [request.body, ...(chunked ? [`${request.body}\n`.replace(/(?:^|\r?\n)[0-9a-f]+\r?\n/gi, '')] : [])];
  const bodies = pasted.flatMap((body) => {
    const bare = body.trimEnd().replace(/\r\n?/g, '\n');
    const compact = parseJsonText(bare).ok ? bare.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1') : bare;
    const endings = [bare, `${bare}\n`];
    return [body, body.trimEnd(), ...endings, ...endings.map((each) => each.replaceAll('\n', '\r\n')), compact];
  });
  return [...new Set(bodies)];
}
