// The JSON Schema of the file that `apply` reads. It is the API's documents, with what the file writes differently.
import { SOURCE_SETTING_NAMES } from '#libs/api';
import { sealedSettingsOf, settingsOf, type Target, TARGET_KINDS } from '#libs/targets';
import { PROFILES } from '#libs/vendors';
import { definitionsUsedBy, type Schema, type Schemas } from './schemas.js';

const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
const text = (description: string): Schema => ({ type: 'string', description });

function fields(properties: Record<string, Schema>, required: string[] = []): Schema {
  return { type: 'object', properties, required, additionalProperties: false };
}

/** As `fields`, and any whose name starts with `x-` is ignored. */
function extensible(properties: Record<string, Schema>, required?: string[]): Schema {
  return { ...fields(properties, required), patternProperties: { '^x-': {} } };
}

function listOf(name: string, description: string): Schema {
  return { type: ['array', 'null'], items: ref(name), description };
}

const VARIABLE: Schema = {
  ...fields({ env: { type: 'string', pattern: '^[A-Za-z_]\\w{0,127}$' } }, ['env']),
  description: 'The text of this environment variable.',
};

/** Lets a variable stand wherever text may. */
function withVariables(schema: Schema): Schema {
  const { description, ...rest } = schema;
  if ([schema.type].flat().includes('string')) return { description, anyOf: [rest, ref('Variable')] };
  const { properties, items, anyOf } = schema;
  const entries = Object.entries(properties ?? {}).map(([name, each]) => [name, withVariables(each)] as const);
  return {
    ...schema,
    properties: properties && Object.fromEntries(entries),
    items: items && withVariables(items),
    anyOf: (anyOf as Schema[] | undefined)?.map(withVariables),
  };
}

/** A secret is only ever a variable, and what a read shows in its place cannot be given. */
function sealTargets(definitions: Record<string, Schema>): void {
  for (const type of Object.keys(TARGET_KINDS) as Target['type'][]) {
    const properties = definitions[TARGET_KINDS[type].typeName]!.properties!;
    for (const [, { shownAs }] of sealedSettingsOf(type).filter(([name, sealed]) => sealed.shownAs !== name))
      delete properties[shownAs];
    for (const [name, { input }] of settingsOf(type).filter(([, { sealed }]) => sealed)) {
      const value =
        input.type === 'headers' ? { type: 'object', additionalProperties: ref('Variable') } : ref('Variable');
      properties[name] = { description: properties[name]!.description, anyOf: [value, { type: 'null' }] };
    }
  }
}

function sourceOf({ properties = {} }: Schema): Schema {
  const shared = ['name', ...SOURCE_SETTING_NAMES, 'catch_up', 'connector', 'upstream_connection_id'];
  return extensible(
    {
      vendor: {
        ...text('One that "hookwell vendors" lists, or custom_NAME for one of the senders.'),
        // Editors offer these. A vendor answers to other names too, so they are not an enum.
        examples: [...new Set(PROFILES.map(({ provider }) => provider))],
      },
      id: text('Tells namesakes apart, and lets the source be renamed.'),
      secret: { description: 'Without it one is made, where the vendor lets you choose.', anyOf: [ref('Variable')] },
      public_url: text("The gateway's https:// address, where the vendor signs the URL."),
      ...Object.fromEntries(shared.map((name) => [name, properties[name]!])),
      key_policy: {
        ...properties.key_policy,
        description: 'With `renew`, the default, a key works until it is rotated.',
      },
      connector: text('For a broker such as Nango: the vendor behind it.'),
    },
    ['vendor'],
  );
}

function routineOf({ properties = {}, required }: Schema): Schema {
  const { description, ...code } = properties.transform!;
  const file = fields({ file: text("The code's path, from the YAML file's folder.") }, ['file']);
  const kept = (name: string): Schema => ({
    ...properties[name],
    description: `${properties[name]!.description} Left out, it stays as it is.`,
  });
  return fields(
    {
      ...properties,
      id: text('Tells namesakes apart, and lets the routine be renamed.'),
      trigger: { anyOf: [{ type: 'string', enum: ['webhook', 'alert'] }, ref('TriggerBySource'), ref('GivenTrigger')] },
      target: {
        description: properties.target!.description,
        anyOf: [{ type: 'string', enum: ['stream', 'pull'] }, ref('GivenTarget')],
      },
      transform: { description, anyOf: [code, file] },
      active: kept('active'),
      hold: kept('hold'),
    },
    required,
  );
}

export function workspaceFileSchema(schemas: Schemas): Schema {
  const [sender, source, routine] = ['SenderDocument', 'NewConnection', 'NewRoutine'].map((name) => schemas.of(name));
  const definitions = { ...sender!.definitions, ...source!.definitions, ...routine!.definitions };
  sealTargets(definitions);
  const { type, subscription_id, event_types } = definitions.SubscriptionTrigger!.properties!;
  const own: Record<string, Schema> = {
    Sender: extensible({ name: text('Sources name it as their vendor: custom_NAME.'), ...sender!.properties }, [
      'name',
      'verify',
    ]),
    Source: sourceOf(source!),
    Routine: routineOf(routine!),
    CatchUpChange: fields({ ...definitions.CatchUpChange!.properties, credential: ref('Variable') }, ['credential']),
    TriggerBySource: fields(
      {
        type: type!,
        source: text("A source's name or id, from the file or the workspace."),
        subscription_id: { ...subscription_id, description: 'Needed only if the source has several.' },
        event_types: event_types!,
      },
      ['type', 'source'],
    ),
  };
  const all = Object.entries({ ...definitions, ...own }).map(([name, each]) => [name, withVariables(each)] as const);
  const root = extensible({
    senders: listOf('Sender', 'Senders of your own.'),
    sources: listOf('Source', 'Accounts at vendors, each with a URL and a key.'),
    routines: listOf('Routine', 'Which events go where.'),
  });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A Hookwell workspace, as "hookwell apply" reads it',
    ...root,
    definitions: definitionsUsedBy(root, { ...Object.fromEntries(all), Variable: VARIABLE }),
  };
}
