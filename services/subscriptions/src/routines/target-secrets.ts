import type { RoutineEntity, TargetSecret, WorkspaceConfiguration } from '#libs/config';
import { DAY_MS } from '#libs/model';
import { prepareKey } from '#libs/signatures';
import { type GivenTarget, secretsGiven, secretsHeld, signAsOf, type Target, TARGET_KINDS } from '#libs/targets';
import { isCustom, keyShape, signsPart } from '#libs/vendors';
import type { SecretForm, NewSecrets } from './secrets.js';

const MAX_OLD_SECRETS = 4;

/** The sealed setting that becomes the current target secret, where any other is kept under its own name. */
const OWN = 'signing_secret';

/**
 * A Standard Webhooks secret also suits every SDK that takes its key as text, but for Contentful's, which wants exactly
 * 64 characters. Hex is also a key where the secret is decoded, and stays one however a workspace changes its own
 * sender. Undefined for a target that is not signed for.
 */
export function secretFormOf(target: Target): SecretForm | undefined {
  if (isCustom(signAsOf(target) ?? '')) return 'hex';
  const scheme = TARGET_KINDS[target.type].signerOf?.(target, undefined)?.scheme;
  if (!scheme) return undefined;
  return signsPart(scheme, 'contentful-request') || scheme.key === 'hex' || scheme.key === 'base64'
    ? 'hex'
    : 'standard';
}

/** Why the user's own secret cannot sign for this target, if it cannot. */
export function ownSecretProblem(
  { senders }: WorkspaceConfiguration,
  target: Target,
  { settings }: NewSecrets,
): string | undefined {
  const [own, signer] = [settings[OWN], TARGET_KINDS[target.type].signerOf?.(target, senders)];
  if (!own || !signer || prepareKey(signer, own.plain.reveal())?.material.type === 'secret') return undefined;
  return `signing as ${signer.name} takes a shared secret: ${keyShape(signer)}`;
}

/** Makes `ref` the current secret. The earlier ones sign too for a day. */
function rotated(secrets: readonly TargetSecret[], ref: string, nowMs: number): TargetSecret[] {
  const older = secrets
    .map(({ secret_ref, not_after_ms }) => ({ secret_ref, not_after_ms: not_after_ms ?? nowMs + DAY_MS }))
    .filter(({ not_after_ms }) => not_after_ms > nowMs);
  // Renewing again, say after a lost answer, must not end the oldest: that is the one that the target still has.
  return [{ secret_ref: ref, not_after_ms: null }, ...(older.length > MAX_OLD_SECRETS ? older.toSpliced(1, 1) : older)];
}

type TargetSecrets = Pick<RoutineEntity, 'target' | 'target_secrets'>;

/** A new target secret: the user's own if the request had one, else one of Hookwell's. */
export function renewed(
  { target, target_secrets }: TargetSecrets,
  form: SecretForm,
  newSecrets: NewSecrets,
  nowMs: number,
): TargetSecrets {
  const own = newSecrets.settings[OWN];
  return {
    target: Object.assign({}, target, { own_signing_secret: own !== undefined }),
    target_secrets: rotated(target_secrets, (own ?? newSecrets.targetSecret[form]).ref, nowMs),
  };
}

/** Gives a changed routine the secrets that its target needs, and drops those that it does not. */
export function withTargetSecrets(
  before: RoutineEntity,
  after: RoutineEntity,
  { given, newSecrets, nowMs }: { given?: GivenTarget; newSecrets: NewSecrets; nowMs: number },
): RoutineEntity {
  if (!given) return after;
  const fresh = secretsGiven(given, before.target);
  const refs = secretsHeld(after.target)
    .filter((name) => name !== OWN)
    .map((name) => [name, fresh[name] ? newSecrets.settings[name]!.ref : before.setting_refs[name]!] as const);
  const form = secretFormOf(after.target);
  const target_secrets = form === secretFormOf(before.target) ? before.target_secrets : [];
  const routine = { ...after, setting_refs: Object.fromEntries(refs), target_secrets };
  return form && (fresh[OWN] || target_secrets.length === 0)
    ? { ...routine, ...renewed(routine, form, newSecrets, nowMs) }
    : routine;
}
