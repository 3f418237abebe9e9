import { compilePointer } from '#libs/model';
import { signedText } from '../common-schemes.js';
import { isCredentialHeader, isFramingHeader } from '../headers.js';
import {
  HMAC_DEFAULTS,
  type HmacVerification,
  type Location,
  type SenderDefinition,
  type TokenVerification,
  type Verification,
} from './definition.js';

export function senderNameProblem(provider: string): string | undefined {
  if (/^custom_[a-z0-9][a-z0-9_-]{0,63}$/.test(provider)) return undefined;
  return 'name must be "custom_" and then 1 to 64 lower-case letters, digits, "_" or "-"';
}

function sameHeader(one: string | undefined, other: string | undefined): boolean {
  return one !== undefined && one.toLowerCase() === other?.toLowerCase();
}

function eitherProblem<Fields extends object>(
  path: string,
  fields: Fields,
  [one, other]: [keyof Fields & string, keyof Fields & string],
): string | undefined {
  if ((fields[one] === undefined) !== (fields[other] === undefined)) return undefined;
  return `${path}: ${one} or ${other} is needed, and not both`;
}

function tokenProblem(verify: TokenVerification): string | undefined {
  if (verify.query !== undefined && verify.prefix) return 'verify: prefix goes with header, not with query';
  return eitherProblem('verify', verify, ['header', 'query']);
}

function signedProblem(
  { signed = HMAC_DEFAULTS.signed, timestamp }: HmacVerification,
  id?: Location | null,
): string | undefined {
  const values = signedText(signed).filter((part) => typeof part === 'string');
  if (values.length === 0 || /[{}]/.test(signed.replace(/\{(?:body|timestamp|id|url|method)\}/g, ''))) {
    return 'verify: signed needs one or more of {body}, {timestamp}, {id}, {url} and {method}, and may have no other braces';
  }
  if (new Set(values).size < values.length) return 'verify: signed may have each value only once';
  if (values.includes('timestamp') && !timestamp) return 'verify: timestamp is needed, since signed has {timestamp}';
  if (values.includes('id') && !id) return 'id is needed, since verify.signed has {id}';
  return undefined;
}

function listProblem({ header, separator, prefix, timestamp }: HmacVerification): string | undefined {
  if (separator && prefix?.includes(separator)) return 'verify: prefix may not have the separator in it';
  if (!timestamp) return undefined;
  if (timestamp.item !== undefined && !separator) return 'verify: separator is needed, since timestamp has item';
  if (separator && timestamp.item?.includes(separator))
    return 'verify.timestamp: item may not have the separator in it';
  if (sameHeader(timestamp.header, header)) {
    return 'verify.timestamp: header is the signature\'s; for a list such as "t=...,v1=...", give item and separator';
  }
  return eitherProblem('verify.timestamp', timestamp, ['header', 'item']);
}

/** An id and a type are stored and shown, so neither may be read from a credential. */
function locationProblem(path: string, at: Location | null | undefined, verify: Verification): string | undefined {
  if (!at) return undefined;
  const { header, pointer } = at;
  if (pointer !== undefined && !compilePointer(pointer)?.length) {
    return `${path}: pointer must be a JSON Pointer, such as /${path}`;
  }
  const proofHeader = 'header' in verify ? verify.header : undefined;
  if (header !== undefined && (isCredentialHeader(header) || sameHeader(header, proofHeader))) {
    return `${path}: header ${header} carries a credential, which is never stored`;
  }
  return eitherProblem(path, at, ['header', 'pointer']);
}

function framingProblem({ verify, id, type }: SenderDefinition): string | undefined {
  const timestamp = verify.type === 'hmac' ? verify.timestamp : undefined;
  for (const [path, at] of Object.entries({ verify, 'verify.timestamp': timestamp, id, type })) {
    if (at && 'header' in at && isFramingHeader(at.header ?? ''))
      return `${path}: header ${at.header} belongs to HTTP itself`;
  }
  return undefined;
}

/** The rules that span fields, for a definition whose fields each have the right shape. A message starts with its field. */
export function senderProblem({ verify, id, type }: SenderDefinition): string | undefined {
  return (
    (verify.type === 'token' ? tokenProblem(verify) : undefined) ??
    (verify.type === 'hmac' ? (signedProblem(verify, id) ?? listProblem(verify)) : undefined) ??
    locationProblem('id', id, verify) ??
    locationProblem('type', type, verify) ??
    framingProblem({ verify, id, type })
  );
}
