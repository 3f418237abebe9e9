import 'reflect-metadata';
import { Exclude, Type } from 'class-transformer';
import {
  IsISO8601,
  IsObject,
  IsString,
  Length,
  Matches,
  ValidateBy,
  ValidateIf,
  ValidateNested,
} from 'class-validator';
import type { DocumentClass } from './parse.js';

export function all(...decorators: PropertyDecorator[]): PropertyDecorator {
  return (target, property) => decorators.forEach((decorate) => decorate(target, property));
}

/** May be left out. Unlike `IsOptional`, it does not let `null` through. */
export function MayBeAbsent(): PropertyDecorator {
  return ValidateIf((_document, value) => value !== undefined);
}

/** Drops what only answers have, so that a document can be sent back as it was read. */
export function Ignoring(...names: string[]): ClassDecorator {
  return (type) => names.forEach((name) => Exclude()(type.prototype as object, name));
}

export function Nested(type: DocumentClass<object>): PropertyDecorator {
  return all(
    IsObject(),
    ValidateNested(),
    Type(() => type),
  );
}

/** An object whose `type` picks its class. */
export function OneOf(classes: Record<string, DocumentClass<object>>): PropertyDecorator {
  const classOf = (value: unknown): DocumentClass<object> | undefined =>
    Object.entries(classes).find(([type]) => type === (value as { type?: unknown } | null)?.type)?.[1];
  const message = `$property must be an object whose type is one of ${Object.keys(classes).join(', ')}`;
  return all(
    ValidateBy({ name: 'oneOf', validator: { validate: (value) => classOf(value) !== undefined } }, { message }),
    ValidateNested(),
    Type((help) => classOf(help?.object[help.property]) ?? Object),
  );
}

/** What a person calls a thing: one line. */
export function IsName(): PropertyDecorator {
  const message = '$property must be one line of text that is not blank';
  return all(IsString(), Length(1, 200), Matches(/^(?=.*\S)[^\p{Cc}\p{Cs}]+$/u, { message }));
}

export function IsLabel(): PropertyDecorator {
  return Matches(/^[A-Za-z0-9_.-]{1,128}$/, { message: '$property must be 1 to 128 letters, digits, "_", "." or "-"' });
}

export function IsInstant(): PropertyDecorator {
  const message = '$property must be a time with its zone, such as 2026-09-01T00:00:00Z';
  return all(
    Matches(/^\d{4}-\d\d-\d\dT\d\d:[0-5]\d:[0-5]\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/, { message }),
    IsISO8601({ strict: true }, { message }),
  );
}
