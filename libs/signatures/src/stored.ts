import { type JsonValue, parseJson } from '#libs/model';
import { CUSTOM_READER, findProfile, isCustom } from '#libs/vendors';
import { readContent } from './content.js';
import { Fault } from './inspection.js';

/** What an admitted body says, read as its vendor's profile read it on arrival. Undefined for one that is only bytes. */
export function readStoredBody(
  signatureProfile: string | null,
  body: Buffer,
  contentType: string | null,
): JsonValue | undefined {
  const profile = isCustom(signatureProfile ?? '') ? CUSTOM_READER : findProfile(signatureProfile ?? '');
  if (!profile) {
    const parsed = parseJson(body);
    return parsed.ok ? parsed.value : undefined;
  }
  const headers = { 'content-type': contentType ?? undefined };
  const content = readContent(profile, { method: 'POST', target: '', headers, body });
  return content instanceof Fault ? undefined : content.data;
}
