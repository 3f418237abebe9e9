import { ArrayMaxSize, ArrayMinSize, IsArray, IsOptional, IsString, Matches, MaxLength } from 'class-validator';
import { catchUpVendorOf } from '../catch-up.js';
import { MayBeAbsent, Nested } from './fields.js';
import { EncryptedCredential, sealedSizeProblem } from './subscription.js';

export class CatchUpChange {
  /** The vendor's API token, sealed as a subscription's key is. The stored one stays while `api_url` keeps its origin. */
  @MayBeAbsent()
  @Nested(EncryptedCredential)
  credential?: EncryptedCredential;

  /** The default is the vendor's public API. */
  @IsOptional()
  @MaxLength(2048)
  @IsString()
  api_url?: string | null;

  /** For GitHub. */
  @IsOptional()
  @Matches(/^(?:repos\/[\w-]{1,100}\/(?!\.\.?\/)[\w.-]{1,100}|orgs\/[\w-]{1,100})\/hooks\/\d{1,20}$/, {
    message: '$property must be repos/OWNER/REPO/hooks/ID or orgs/ORG/hooks/ID',
  })
  hook?: string | null;

  /** For Stripe: which to fetch, where `*` stands for any characters. The default is those that the source has received. */
  @IsOptional()
  @Matches(/^[\w.*[\]-]{1,128}$/, { each: true, message: 'each of $property must be a type such as invoice.paid' })
  @ArrayMaxSize(300)
  @ArrayMinSize(1)
  @IsArray()
  event_types?: string[] | null;
}

export function catchUpProblem(
  source: { connector: string; broker?: string | null },
  given: CatchUpChange,
): string | undefined {
  const vendor = catchUpVendorOf(source);
  if (!vendor) return 'catch_up is only for sources that receive straight from GitHub or Stripe';
  const foreign = vendor.setting === 'hook' ? 'event_types' : 'hook';
  if (given[foreign]) return `catch_up: ${foreign} is not a setting for ${source.connector}`;
  if (vendor.setting === 'hook' && !given.hook)
    return 'catch_up: hook is needed, as repos/OWNER/REPO/hooks/ID or orgs/ORG/hooks/ID';
  const apiUrl = given.api_url ?? vendor.apiUrl;
  if (!/^https?:\/\/[^\s?#@]+$/.test(apiUrl) || !URL.canParse(apiUrl))
    return 'catch_up: api_url must be an http:// or https:// URL without a user, query or fragment';
  return given.credential && sealedSizeProblem(given.credential);
}
