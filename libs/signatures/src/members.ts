import { isJsonObject, memberRange, parseJson } from '#libs/model';
import type { Profile } from '#libs/vendors';
import type { Content } from './content.js';
import { lonePayload, withFields } from './forms.js';
import { joined } from './signed-bytes.js';

/** Sets one member of a JSON object and leaves every other byte as it is. Any other body stays whole. */
export function withMember(body: Buffer, key: string, json: string): Buffer {
  const parsed = parseJson(body);
  if (!parsed.ok || !isJsonObject(parsed.value)) return body;
  const range = memberRange(body, key);
  if (range) return joined([body.subarray(0, range.start), json, body.subarray(range.end)]);
  const at = body.indexOf('{') + 1;
  const comma = Object.keys(parsed.value).length > 0 ? ',' : '';
  return joined([body.subarray(0, at), `"${key}":${json}${comma}`, body.subarray(at)]);
}

/** Empties the member in which a vendor repeats the source's secret, in JSON or in a form's `payload`. */
export function withoutSecret({ secretMember }: Profile, content: Content): Content {
  const { body, contentType, data } = content;
  if (secretMember === undefined || !isJsonObject(data) || !data[secretMember]) return content;
  const posted = { headers: { 'content-type': contentType }, body };
  const payload = lonePayload(posted);
  const json = withMember(payload === undefined ? body : Buffer.from(payload), secretMember, '""');
  const blanked = payload === undefined ? json : withFields(posted, { payload: json.toString() })!;
  return { body: blanked, contentType, data: { ...data, [secretMember]: '' } };
}
