import { base64 } from '@scure/base';
import { HMAC_DEFAULTS, type SenderDefinition } from '#libs/vendors';
import { digestOf, prefixBefore, timestampOf, unitOf } from './hmac.js';
import { headerOf, itemsOf, parametersOf, type SampleRequest } from './request.js';

/**
 * Whether the gateway would take the request, had it just been sent. The gateway's own verifier needs Node, so a spec
 * holds the two together.
 */
export async function verifies(request: SampleRequest, definition: SenderDefinition, secret: string): Promise<boolean> {
  const { verify, id, methods = ['POST'] } = definition;
  if (!methods.some((method) => method === request.method)) return false;
  if (verify.type === 'basic') {
    const given = /^basic (\S+)$/i.exec(headerOf(request, 'authorization') ?? '')?.[1];
    return secret.includes(':') && given === base64.encode(new TextEncoder().encode(secret));
  }
  if (verify.type === 'token') {
    if (verify.header === undefined) return parametersOf(request).get(verify.query!) === secret;
    return headerOf(request, verify.header) === (verify.prefix ?? '') + secret;
  }
  const { header, separator, prefix, encoding, timestamp } = { ...HMAC_DEFAULTS, ...verify };
  if (timestamp && unitOf(timestampOf(request, verify) ?? '') !== (timestamp.unit ?? 's')) return false;
  const digest = await digestOf(request, verify, id, secret);
  const fold = (text: string | undefined): string | undefined => (encoding === 'hex' ? text?.toLowerCase() : text);
  const items = itemsOf(headerOf(request, header) ?? '', separator);
  return digest !== undefined && items.some((item) => fold(prefixBefore(item, digest, encoding)) === fold(prefix));
}
