const CREDENTIAL =
  /auth(?!or(?!i[sz]))|cookie|credential|hmac|jwt|passw|secret|session|signature|verif-hash|(?<!idempotency[_-])token|(?:^|[_-])sig$|(?:access|api|private|subscription|functions)[_-]?key/i;

const FRAMING =
  /^(?:host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-(?:length|type|encoding)|proxy-.*)$/i;

const OWN = /^(?:(?:nats|ce|hookwell)-.*|(?:webhook|svix)-(?:id|timestamp))$/i;

/** Whether senders put credentials in a header of this name. */
export function isCredentialHeader(name: string): boolean {
  return CREDENTIAL.test(name);
}

export function isFramingHeader(name: string): boolean {
  return FRAMING.test(name);
}

/** What frames a request, and what Hookwell or the broker sets on the way to a target. */
export function isSetByHookwell(name: string): boolean {
  return isFramingHeader(name) || OWN.test(name);
}
