import { isCredentialHeader, isSetByHookwell, type Profile } from '#libs/vendors';
import type { SourceResponse } from '../source-settings.js';

/** `profiles` are those of the source's vendor. */
export function keepHeadersProblem(names: readonly string[], profiles: readonly Profile[]): string | undefined {
  const signatures = profiles.flatMap(({ scheme }) => scheme.signature.at).map((name) => name.toLowerCase());
  for (const name of names) {
    if (isCredentialHeader(name) || signatures.includes(name.toLowerCase())) {
      return `keep_headers: ${name} carries a credential, which is never stored`;
    }
    if (isSetByHookwell(name)) return `keep_headers: ${name} is Hookwell's to set when it passes an event on`;
  }
  const distinct = new Set(names.map((name) => name.toLowerCase()));
  return distinct.size < names.length ? 'keep_headers: a header is given twice' : undefined;
}

export function responseProblem({ status, body }: SourceResponse): string | undefined {
  return body && (status === 204 || status === 205) ? `response: the status ${status} cannot have a body` : undefined;
}
