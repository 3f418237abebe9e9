import {
  ArrayMaxSize,
  Equals,
  IsArray,
  IsIn,
  IsNumber,
  IsObject,
  IsOptional,
  IsString,
  Length,
  Max,
  Min,
} from 'class-validator';
import { type GivenTarget, type Input, TARGET_KINDS } from '#libs/targets';
import { all, MayBeAbsent } from './fields.js';
import type { DocumentClass } from './parse.js';

const MAX_URL_LENGTH = 2048;
const MAX_NUMBERS = 100;

function IsBetween({ min, max }: { min: number; max: number }, each: boolean): PropertyDecorator {
  const message = `$property must be ${each ? 'numbers' : 'a number'} from ${min} to ${max}`;
  return all(IsNumber({}, { each, message }), Min(min, { each, message }), Max(max, { each, message }));
}

function validatorOf(input: Input): PropertyDecorator {
  switch (input.type) {
    case 'url':
      return all(IsString(), Length(1, MAX_URL_LENGTH));
    case 'text':
      return all(IsString(), Length(1, input.maxLength));
    case 'choice':
      return IsIn(input.options.map(([value]) => value));
    case 'number':
      return IsBetween(input, false);
    case 'numbers':
      return all(IsArray(), ArrayMaxSize(MAX_NUMBERS), IsBetween(input, true));
    case 'headers':
      return IsObject();
  }
}

/** A class with the validators of one kind's settings. It is named as its type, which is how OpenAPI gets the limits. */
function documentOf(type: GivenTarget['type']): DocumentClass<object> {
  const { settings, readOnly = [], typeName } = TARGET_KINDS[type];
  const document = Object.defineProperty(
    class {
      type = type;
    },
    'name',
    { value: typeName },
  );
  Equals(type)(document.prototype, 'type');
  for (const [name, { input }] of Object.entries(settings))
    all(validatorOf(input), IsOptional())(document.prototype, name);
  const shown = Object.values(settings).flatMap(({ sealed }) => sealed?.shownAs ?? []);
  for (const name of [...shown, ...readOnly]) if (!(name in settings)) MayBeAbsent()(document.prototype, name);
  return document;
}

export const TARGETS = Object.fromEntries(
  (Object.keys(TARGET_KINDS) as GivenTarget['type'][]).map((type) => [type, documentOf(type)]),
);
