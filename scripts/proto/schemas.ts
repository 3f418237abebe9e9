import { resolve } from 'node:path';
import { getMetadataStorage } from 'class-validator';
import { createGenerator, type SchemaGenerator } from 'ts-json-schema-generator';
import type { DocumentClass } from '#libs/api/documents';
// Loading the classes registers their rules.
import '#libs/api/documents';

export interface Schema {
  [keyword: string]: unknown;
  $ref?: string;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  definitions?: Record<string, Schema>;
}

/** What each of class-validator's rules says in JSON Schema. The rest add nothing to the type, or cannot be said. */
const KEYWORDS: Record<string, (first: unknown, second: unknown) => Schema> = {
  matches: (pattern) => (pattern instanceof RegExp && !pattern.ignoreCase ? { pattern: pattern.source } : {}),
  isLength: (minLength, maxLength) => ({ minLength, maxLength }),
  minLength: (minLength) => ({ minLength }),
  maxLength: (maxLength) => ({ maxLength }),
  min: (minimum) => ({ minimum }),
  max: (maximum) => ({ maximum }),
  arrayMinSize: (minItems) => ({ minItems }),
  arrayMaxSize: (maxItems) => ({ maxItems }),
  isBase64: () => ({ contentEncoding: 'base64' }),
  isIso8601: () => ({ format: 'date-time' }),
};

/** Every class with rules, by name, also those that libs/api only nests in others. */
function documentClasses(): Map<string, DocumentClass<object>> {
  const storage = getMetadataStorage() as unknown as { validationMetadatas: Map<DocumentClass<object>, unknown> };
  const classes = [...storage.validationMetadatas.keys()];
  return new Map(classes.map((type) => [type.name, type]));
}

function addRules(schema: Schema, type: DocumentClass<object>): void {
  for (const rule of getMetadataStorage().getTargetValidationMetadatas(type, '', true, false)) {
    const property = schema.properties?.[rule.propertyName];
    const alternatives = (property?.anyOf ?? [property]) as (Schema | undefined)[];
    const target = rule.each ? alternatives.find((each) => each?.items)?.items : property;
    if (!target) continue;
    if (rule.name === 'isInt' && target.type) {
      target.type = Array.isArray(target.type) ? ['integer', 'null'] : 'integer';
    }
    const [first, second] = (rule.constraints ?? []) as unknown[];
    Object.assign(target, KEYWORDS[rule.name ?? '']?.(first, second));
  }
}

/** JSON Schemas of exported types. The shape comes from TypeScript, and a document's limits from its validators. */
export class Schemas {
  private readonly generator: SchemaGenerator = createGenerator({
    path: 'libs/{api/src,api/src/documents,ledger/src}/index.ts',
    tsconfig: resolve('scripts/proto/tsconfig.schemas.json'),
    skipTypeCheck: true,
    encodeRefs: false,
    topRef: false,
  });

  of(typeName: string): Schema {
    // The generator shares objects between properties, and the rules must not.
    const schema = JSON.parse(JSON.stringify(this.generator.createSchema(typeName))) as Schema;
    const classes = documentClasses();
    for (const [name, definition] of [[typeName, schema] as const, ...Object.entries(schema.definitions ?? {})]) {
      const type = classes.get(name);
      if (type) addRules(definition, type);
    }
    return schema;
  }
}

/** The definitions that a value refers to, directly or through others, sorted by name. */
export function definitionsUsedBy(value: unknown, definitions: Record<string, Schema>): Record<string, Schema> {
  const used = new Map<string, Schema>();
  const visit = (part: unknown): void => {
    for (const [, name = ''] of JSON.stringify(part).matchAll(/"#\/definitions\/([^"]+)"/g)) {
      const definition = definitions[name];
      if (!definition || used.has(name)) continue;
      used.set(name, definition);
      visit(definition);
    }
  };
  visit(value);
  return Object.fromEntries([...used].sort(([a], [b]) => (a < b ? -1 : 1)));
}
