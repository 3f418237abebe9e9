import { PROFILES } from '#libs/vendors';
import type { SourceResponse } from '../source-settings.js';

const CREDENTIAL =
  /auth(?!or(?!i[sz]))|cookie|credential|hmac|jwt|passw|secret|session|signature|token|(?:^|[_-])sig$|(?:access|api|private|subscription|functions)[_-]?key/i;

/** What frames a request, and what Hookwell or the broker sets on the way to a target. */
const NOT_PASSED_ON =
  /^(?:host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-(?:length|type|encoding)|(?:proxy|nats|ce|hookwell)-.*|(?:webhook|svix)-(?:id|timestamp))$/i;

export function keepHeadersProblem(names: readonly string[], provider: string): string | undefined {
  const signatures = PROFILES.filter((profile) => profile.provider === provider)
    .flatMap(({ scheme }) => scheme.signature.at)
    .map((name) => name.toLowerCase());
  for (const name of names) {
    if (CREDENTIAL.test(name) || signatures.includes(name.toLowerCase())) {
      return `keep_headers: ${name} carries a credential, which is never stored`;
    }
    if (NOT_PASSED_ON.test(name)) return `keep_headers: ${name} is Hookwell's to set when it passes an event on`;
  }
  const distinct = new Set(names.map((name) => name.toLowerCase()));
  return distinct.size < names.length ? 'keep_headers: a header is given twice' : undefined;
}

export function responseProblem({ status, body }: SourceResponse): string | undefined {
  return body && (status === 204 || status === 205) ? `response: the status ${status} cannot have a body` : undefined;
}
