import { randomUUID } from 'node:crypto';
import { sign, type Unsigned } from '#libs/signatures';
import { compileSender, findProfile } from '#libs/vendors';
import { PLACEHOLDER, template } from './github.js';
import { type Post, type Sender, serialise } from './sender.js';

type SenderFor = (url: string, secret: string) => Sender;

/** GitHub's scheme, as a workspace would define it. */
export const CUSTOM = compileSender('custom_bench', {
  verify: { type: 'hmac', header: 'X-Hub-Signature-256', prefix: 'sha256=' },
  id: { header: 'X-GitHub-Delivery' },
  type: { header: 'X-GitHub-Event' },
});

function signed(profile: string, secret: string, ids: string[], unsigned: Omit<Unsigned, 'nowMs'>): Post {
  const { url, headers, body } = sign(findProfile(profile)!, secret, { ...unsigned, nowMs: Date.now() });
  return { request: serialise(new URL(url), headers, body), ids };
}

/** GitHub set to form encoding. The largest payload is taken whose form has at most this size. */
export function githubForm(bytes: number): SenderFor {
  const formOf = (json: string, id: string): Buffer =>
    Buffer.from(new URLSearchParams({ payload: json.replace(PLACEHOLDER, id) }).toString());
  let json = template('issues', bytes);
  while (formOf(json, randomUUID()).length > bytes) json = template('issues', json.length - 8);
  const contentType = 'application/x-www-form-urlencoded';
  return (url, secret) => () => {
    const deliveryId = randomUUID();
    const body = formOf(json, deliveryId);
    return signed('github_sha256', secret, [deliveryId], { url, body, deliveryId, eventType: 'issues', contentType });
  };
}

/** SendGrid's ECDSA over an array. Each item has the size and the structure of the JSON event that it is compared with. */
export function sendgrid(bytes: number, items: number): SenderFor {
  const head = (id: string): string => `{"sg_event_id":"${id}","event":"delivered",`;
  const rest = template('issues', bytes - head(PLACEHOLDER).length + 1).slice(1);
  return (url, secret) => () => {
    const ids = Array.from({ length: items }, () => randomUUID());
    const body = Buffer.from(`[${ids.map((id) => head(id) + rest).join(',\r\n')}]\r\n`);
    return signed('sendgrid_ecdsa', secret, ids, { url, body });
  };
}
