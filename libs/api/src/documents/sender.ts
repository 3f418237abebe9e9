import {
  ArrayMinSize,
  ArrayUnique,
  Equals,
  IsArray,
  IsIn,
  IsInt,
  IsOptional,
  IsString,
  Length,
  Matches,
  Max,
  Min,
} from 'class-validator';
import {
  HMAC_CHOICES,
  type HmacVerification,
  type Location,
  SENDER_METHODS,
  type SenderDefinition,
  type SenderMethod,
  type SenderTimestamp,
  SEPARATORS,
  TIME_UNITS,
  type TokenVerification,
} from '#libs/vendors';
import { MayBeAbsent, Nested, OneOf } from './fields.js';

function IsHeaderName(): PropertyDecorator {
  return Matches(/^[\w-]{1,64}$/, { message: '$property must be a name of 1 to 64 letters, digits, "-" or "_"' });
}

function IsPrefix(): PropertyDecorator {
  const message = '$property must be up to 64 printable ASCII characters, and not start with a space';
  return Matches(/^(?! )[ -~]{0,64}$/, { message });
}

export class TimestampSetting implements SenderTimestamp {
  @MayBeAbsent()
  @IsHeaderName()
  header?: string;

  /** In place of `header`: what the time starts with in the signature's list, such as `t=`. */
  @MayBeAbsent()
  @Matches(/^[!-~]{1,16}$/, { message: '$property must be 1 to 16 printable ASCII characters, such as t=' })
  item?: string;

  /** The default is `s`. */
  @MayBeAbsent()
  @IsIn(TIME_UNITS)
  unit?: SenderTimestamp['unit'];

  /** How far the time may be from the gateway's clock. The default is 300. Null where a retry keeps its first time. */
  @IsOptional()
  @Max(900)
  @Min(1)
  @IsInt()
  tolerance_s?: number | null;
}

export class VerifyByHmac implements HmacVerification {
  @Equals('hmac')
  type!: 'hmac';

  /** The default is `sha256`. */
  @MayBeAbsent()
  @IsIn(HMAC_CHOICES.algorithm)
  algorithm?: HmacVerification['algorithm'];

  @IsHeaderName()
  header!: string;

  /** Where the header holds a list. Any signature in it may match. */
  @MayBeAbsent()
  @IsIn(SEPARATORS, { message: '$property must be ",", ";" or " "' })
  separator?: HmacVerification['separator'];

  /** What comes before the signature, such as `sha256=`. */
  @MayBeAbsent()
  @IsPrefix()
  prefix?: string;

  /** The signature's. The default is `hex`. */
  @MayBeAbsent()
  @IsIn(HMAC_CHOICES.encoding)
  encoding?: HmacVerification['encoding'];

  /** `hex` or `base64` where the secret is decoded first. The default is `text`. */
  @MayBeAbsent()
  @IsIn(HMAC_CHOICES.key)
  key?: HmacVerification['key'];

  /** Text with `{body}`, `{timestamp}`, `{id}`, `{url}` or `{method}` in it. The default is `{body}`. */
  @MayBeAbsent()
  @Length(1, 256)
  @IsString({ message: '$property must be text; in YAML, put it in quotes' })
  signed?: string;

  @MayBeAbsent()
  @Nested(TimestampSetting)
  timestamp?: TimestampSetting;
}

/** The secret itself is sent, in a header or a query parameter. */
export class VerifyByToken implements TokenVerification {
  @Equals('token')
  type!: 'token';

  @MayBeAbsent()
  @IsHeaderName()
  header?: string;

  /** What comes before the token in the header, such as `Bearer ` with its space. */
  @MayBeAbsent()
  @IsPrefix()
  prefix?: string;

  @MayBeAbsent()
  @Matches(/^[\w.-]{1,64}$/, { message: '$property must be a name of 1 to 64 letters, digits, ".", "-" or "_"' })
  query?: string;
}

/** The secret is `user:password`. */
export class VerifyByBasicAuth {
  @Equals('basic')
  type!: 'basic';
}

/** A header, or a JSON Pointer into the body. */
export class ValueLocation implements Location {
  @MayBeAbsent()
  @IsHeaderName()
  header?: string;

  @MayBeAbsent()
  @Length(1, 256)
  @IsString()
  pointer?: string;
}

export class SenderDocument implements SenderDefinition {
  @OneOf({ hmac: VerifyByHmac, token: VerifyByToken, basic: VerifyByBasicAuth })
  verify!: VerifyByHmac | VerifyByToken | VerifyByBasicAuth;

  /** What a retry keeps and no other event has. Without one, every delivery is an event. */
  @IsOptional()
  @Nested(ValueLocation)
  id?: ValueLocation | null;

  @IsOptional()
  @Nested(ValueLocation)
  type?: ValueLocation | null;

  /** The default is POST alone. */
  @MayBeAbsent()
  @IsIn(SENDER_METHODS, { each: true })
  @ArrayUnique({ message: '$property may have each method only once' })
  @ArrayMinSize(1)
  @IsArray()
  methods?: SenderMethod[];
}

/** Only what was given, as plain data: through JSON, which drops absent fields and the classes of nested ones. */
export function definitionOf({ verify, id, type, methods }: SenderDefinition): SenderDefinition {
  return JSON.parse(
    JSON.stringify({ verify, id: id ?? undefined, type: type ?? undefined, methods }),
  ) as SenderDefinition;
}
