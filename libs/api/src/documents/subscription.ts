import {
  Allow,
  ArrayMaxSize,
  ArrayMinSize,
  Equals,
  IsBase64,
  IsInt,
  IsOptional,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
} from 'class-validator';
import { SUBSCRIPTION_ID } from '#libs/model';
import type { WebhookSpec } from '#libs/vendors';
import { IsInstant, IsLabel, Nested } from './fields.js';

export const MAX_OVERLAP_S = 86_400;

const MIN_SEALED_BYTES = 28;
const MAX_SEALED_BYTES = 16_384;

export class CredentialScheme {
  @Equals('bearer')
  type!: 'bearer';
}

/** What `hookwell seal-webhook-key` prints. */
export class EncryptedCredential {
  @Nested(CredentialScheme)
  scheme!: CredentialScheme;

  @IsBase64()
  ciphertext_b64!: string;

  @IsBase64()
  dek_wrapped_b64!: string;

  @MaxLength(4)
  @IsString()
  last4!: string;
}

export function sealedSizeProblem(credential: EncryptedCredential): string | undefined {
  const sizes = [credential.ciphertext_b64, credential.dek_wrapped_b64].map((text) => atob(text).length);
  if (sizes.every((bytes) => bytes >= MIN_SEALED_BYTES && bytes <= MAX_SEALED_BYTES)) return undefined;
  return `each sealed part of a credential must decode to between ${MIN_SEALED_BYTES} and ${MAX_SEALED_BYTES} bytes`;
}

export class WebhookKey {
  @IsLabel()
  version!: string;

  @Nested(EncryptedCredential)
  credential!: EncryptedCredential;

  @IsInstant()
  not_before!: string;

  @IsInstant()
  not_after!: string;
}

/** Must equal the `spec` of a profile in the registry. */
export class SubscriptionSpec {
  @IsLabel()
  signature_profile!: string;

  @Allow()
  header!: WebhookSpec['header'];

  @Max(900)
  @Min(1)
  @IsInt()
  timestamp_tolerance_s!: number;

  @Matches(/^[A-Za-z0-9_.:/-]{1,128}$/, { each: true })
  @ArrayMaxSize(32)
  @ArrayMinSize(1)
  event_types!: WebhookSpec['event_types'];

  @Allow()
  provider_event_id!: WebhookSpec['provider_event_id'];

  @IsOptional()
  upstream_id?: WebhookSpec['upstream_id'] | null;
}

export class WebhookSubscription {
  @Matches(SUBSCRIPTION_ID, { message: '$property must be "wsub_" and up to 123 letters, digits, "_", "." or "-"' })
  subscription_id!: string;

  @Nested(SubscriptionSpec)
  spec!: SubscriptionSpec;

  @Nested(WebhookKey)
  current_key!: WebhookKey;

  /** The outgoing key, during a rotation. */
  @IsOptional()
  @Nested(WebhookKey)
  previous_key?: WebhookKey | null;

  /** The callback as registered with the vendor. Required where the vendor signs it. */
  @IsOptional()
  @MaxLength(2048)
  @IsString()
  notification_url?: string | null;
}

export class KeyRotation {
  @Nested(WebhookKey)
  current_key!: WebhookKey;

  /** How long the stored key stays valid after the new one starts. */
  @Max(MAX_OVERLAP_S)
  @Min(0)
  @IsInt()
  overlap_s!: number;
}

export class SecretCapture {
  /** The public half, in PEM, of a key pair that the caller made for this set-up. */
  @MaxLength(1000)
  @IsString()
  public_key!: string;
}

export class RotationUndo {
  /** The key that the rotation installed. */
  @IsLabel()
  version!: string;
}
