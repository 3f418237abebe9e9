import { hash } from 'node:crypto';
import type { JWTPayload } from 'jose';
import { type JwtRule, USUAL_WINDOW_S } from '#libs/vendors';
import { type Addressed, spellingsOf } from './canonical.js';
import { type ActiveKey, type Expectation, Fault } from './inspection.js';
import type { PreparedKey } from './keys.js';
import { signatureMismatch } from './signature.js';

/** How far the sender's clock may be from ours. */
const LEEWAY_S = 60;

const TIME_CLAIMS = ['exp', 'nbf', 'iat'];

/** Loaded with the first token, so that it delays neither the CLI nor a gateway that gets none. */
let jose: Promise<typeof import('jose')> | undefined;

export function urlClaim({ digest }: NonNullable<JwtRule['url']>, url: string): string {
  return digest ? hash('sha256', url) : url;
}

function checkClaims(rule: JwtRule, claims: JWTPayload, request: Addressed, key: PreparedKey): Fault | undefined {
  const { bodyDigest, url } = rule;
  if (bodyDigest) {
    const [claimed, digest] = [claims[bodyDigest.claim], hash('sha256', request.body, bodyDigest.encoding)];
    if (claimed !== digest && claimed !== `${digest}=`) {
      return new Fault('signature_mismatch', `the token's ${bodyDigest.claim} claim is not the body's SHA-256`);
    }
  }
  if (url) {
    const audience = key.account?.().audience;
    const ours = audience ? [audience] : spellingsOf(request.url).map((spelling) => urlClaim(url, spelling));
    if (![claims[url.claim]].flat().some((claimed) => ours.includes(claimed as string))) {
      return new Fault(
        'signature_mismatch',
        `the token's ${url.claim} claim is for another URL; check that notification_url is the vendor's URL exactly`,
      );
    }
  }
  const wrong = Object.entries(rule.claims ?? {}).find(([name, value]) => claims[name] !== value);
  return wrong && new Fault('signature_mismatch', `the token's ${wrong[0]} claim must be ${wrong[1]}`);
}

/** The key that signed a JSON Web Token, if its claims fit the request. */
export async function findTokenSigner(
  { profile, keys }: Expectation,
  request: Addressed,
  token: string,
  nowMs: number,
): Promise<ActiveKey | Fault> {
  const rule = profile.scheme.jwt!;
  const { errors, jwtVerify } = await (jose ??= import('jose'));
  const options = {
    algorithms: [...rule.algorithms],
    issuer: rule.issuers && [...rule.issuers],
    requiredClaims: rule.life && [rule.life],
    maxTokenAge: rule.life === 'iat' ? USUAL_WINDOW_S - LEEWAY_S : undefined,
    clockTolerance: LEEWAY_S,
    currentDate: new Date(nowMs),
  };
  let fault = signatureMismatch(profile);
  for (const active of keys) {
    try {
      const { payload } = await jwtVerify(token, active.key.material, options);
      const wrong = checkClaims(rule, payload, request, active.key);
      if (!wrong) return active;
      fault = wrong;
    } catch (error) {
      // Claims are judged only once the signature is right.
      if (!(error instanceof errors.JWTExpired || error instanceof errors.JWTClaimValidationFailed)) continue;
      return TIME_CLAIMS.includes(error.claim) && error.reason === 'check_failed'
        ? new Fault('timestamp_outside_window', `by its ${error.claim} claim, the token is not valid at this time`)
        : new Fault('header_invalid', `the token's ${error.claim} claim is missing or wrong`);
    }
  }
  return fault;
}
