import { SOURCE_SETTING_NAMES } from '#libs/api';
import {
  connectionProblem,
  NewConnection,
  NewRoutine,
  notificationUrlProblem,
  parseDocument,
  transformProblem,
  triggerOf,
} from '#libs/api/documents';
import { connectionOf } from '#libs/client/sources';
import { routineProblem, storeFilters } from '#libs/model';
import { givenProblem, type GivenTarget, settingsOf, type Target, TARGET_KINDS } from '#libs/targets';
import {
  compileSender,
  customName,
  type CustomProfile,
  findByAnyName,
  isCustom,
  type Profile,
  senderNameProblem,
} from '#libs/vendors';
import { VARIABLE_NAME } from '../shared/input.js';
import { readDefinition } from './sender-definition.js';
import { type Path, pathIn, type YamlFile } from './yaml-file.js';

type Fields = Record<string, unknown>;

export interface Entry {
  path: Path;
  name: string;
  /** Tells apart things of one name, and lets a routine be renamed. */
  id?: string;
}

export interface WantedSender extends Entry {
  profile: CustomProfile;
}

export interface WantedSource extends Entry {
  profile: Profile;
  connection: NewConnection;
  statesKeyPolicy: boolean;
  secretVariable?: string;
  /** Holds the token of `catch_up`, which `connection` has without it. */
  catchUpVariable?: string;
  publicUrl?: string;
}

export interface WantedRoutine extends Entry {
  /** Its trigger lacks the ids where `source` is set, and its target's secrets are the names of variables. */
  document: NewRoutine;
  source?: { name: string; subscriptionId?: string };
}

/** A list that the file leaves out is not the file's to manage. */
export interface Wanted {
  senders?: WantedSender[];
  sources?: WantedSource[];
  routines?: WantedRoutine[];
}

const SOURCE_FIELDS = [
  'name',
  'id',
  'vendor',
  'secret',
  'public_url',
  ...SOURCE_SETTING_NAMES,
  'catch_up',
  'connector',
  'upstream_connection_id',
];
const UNRESOLVED = { connection_id: 'unresolved', subscription_id: 'unresolved' };

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function fieldsAt(file: YamlFile, path: Path, value: unknown, known?: string[]): Fields {
  if (!isFields(value)) return file.fail(path, `expected fields here, such as "${known?.[0] ?? 'name'}:"`);
  const unknown = known && Object.keys(value).find((name) => !known.includes(name) && !name.startsWith('x-'));
  return unknown === undefined
    ? value
    : file.fail([...path, unknown], `there is no field "${unknown}"; choose from ${known!.join(', ')}`);
}

function textAt(file: YamlFile, path: Path, value: unknown): string | undefined {
  if (value === undefined || typeof value === 'string') return value;
  return file.fail(path, `${path.at(-1)} ${value === null ? 'has no value' : 'must be text; put it in quotes'}`);
}

/** The message never quotes what stands there, which may be the secret itself. */
function variableAt(file: YamlFile, path: Path, value: unknown): string {
  const { env, ...rest } = isFields(value) ? value : { env: undefined };
  if (typeof env === 'string' && VARIABLE_NAME.test(env) && Object.keys(rest).length === 0) return env;
  return file.fail(
    path,
    'a secret does not belong in the file; name an environment variable, as in { env: MY_SECRET }',
  );
}

function checked<Value extends object>(
  file: YamlFile,
  path: Path,
  type: new () => Value,
  fields: Fields,
  problemOf: (value: Value) => string | undefined,
): Value {
  const parsed = parseDocument(type, fields);
  const problem = parsed.ok ? problemOf(parsed.value) : parsed.detail;
  if (parsed.ok && !problem) return parsed.value;
  return file.fail([...path, ...pathIn(problem!)], problem!.replace('a boolean value', 'true or false'));
}

function readSender(file: YamlFile, path: Path, value: unknown): WantedSender {
  const {
    name: given,
    verify,
    id,
    type,
    methods,
  } = fieldsAt(file, path, value, ['name', 'verify', 'id', 'type', 'methods']);
  const name = customName(textAt(file, [...path, 'name'], given) ?? file.fail(path, 'a sender needs a name'));
  const problem = senderNameProblem(name);
  if (problem) file.fail([...path, 'name'], problem);
  return { path, name, profile: compileSender(name, readDefinition(file, path, { verify, id, type, methods })) };
}

function readSource(file: YamlFile, path: Path, value: unknown, senders: Profile[]): WantedSource {
  const fields = fieldsAt(file, path, value, SOURCE_FIELDS);
  const text = (name: string): string | undefined => textAt(file, [...path, name], fields[name]);
  const profile =
    senders.find(({ provider }) => provider === text('vendor')) ??
    findByAnyName(text('vendor') ?? '') ??
    file.fail(
      [...path, 'vendor'],
      'vendor must be one that "hookwell vendors" lists, or custom_NAME for one of the senders',
    );
  if (fields.connector !== undefined && !profile.broker)
    file.fail([...path, 'connector'], 'only a broker has a connector');
  const name = text('name') ?? profile.title;
  const settings = Object.fromEntries(
    SOURCE_SETTING_NAMES.map((each) => [each, fields[each] ?? null]).filter(([, each]) => each !== null),
  );
  const given = connectionOf(profile, {
    name,
    connector: text('connector'),
    upstreamId: text('upstream_connection_id'),
    settings,
  });
  const publicUrl = text('public_url')?.replace(/\/+$/, '');
  const inUrl = publicUrl !== undefined && notificationUrlProblem(publicUrl);
  if (inUrl) file.fail([...path, 'public_url'], inUrl.replace('notification_url', 'public_url'));
  const secretVariable = 'secret' in fields ? variableAt(file, [...path, 'secret'], fields.secret) : undefined;
  const { credential, ...catch_up } = fields.catch_up ? fieldsAt(file, [...path, 'catch_up'], fields.catch_up) : {};
  const catchUpVariable = fields.catch_up
    ? variableAt(file, [...path, 'catch_up', 'credential'], credential)
    : undefined;
  if (catchUpVariable) given.catch_up = catch_up;
  const connection = checked(file, path, NewConnection, given, connectionProblem);
  return {
    path,
    name,
    id: text('id'),
    profile,
    connection,
    statesKeyPolicy: 'key_policy' in settings,
    secretVariable,
    catchUpVariable,
    publicUrl,
  };
}

/** `trigger: webhook` is short for `trigger: { type: webhook }`. */
function typed(value: unknown): unknown {
  return typeof value === 'string' ? { type: value } : value;
}

/** Leaves the name of its variable in place of each secret. */
function readTarget(file: YamlFile, path: Path, target: unknown): unknown {
  if (!isFields(target) || !Object.hasOwn(TARGET_KINDS, String(target.type))) return target;
  const read = { ...target };
  for (const [name, { input, sealed }] of settingsOf(target.type as Target['type'])) {
    const [at, value] = [[...path, name], target[name] ?? undefined];
    if (sealed && sealed.shownAs !== name && sealed.shownAs in target) {
      file.fail([...path, sealed.shownAs], `give ${name} instead, with { env: NAME }`);
    }
    if (value === undefined) continue;
    if (input.type === 'headers') {
      const variables = Object.entries(fieldsAt(file, at, value)).map(([key, each]) => [
        key,
        variableAt(file, [...at, key], each),
      ]);
      read[name] = variables.length > 0 ? Object.fromEntries(variables) : null;
    } else if (sealed) read[name] = variableAt(file, at, value);
    else if (input.type === 'url' && typeof value === 'string' && !URL.canParse(value)) {
      file.fail(at, `${name} must start with https:// or http://`);
    }
  }
  return read;
}

export function targetOrDefault({ target, instruction }: NewRoutine): GivenTarget {
  return target ?? { type: instruction ? 'pull' : 'stream' };
}

function readRoutine(file: YamlFile, path: Path, value: unknown): WantedRoutine {
  const { id, ...fields } = fieldsAt(file, path, value);
  if (fields.name === undefined) file.fail(path, 'a routine needs a name');
  for (const name of ['name', 'event_type', 'instruction']) textAt(file, [...path, name], fields[name] ?? undefined);
  if ('secret' in fields) file.fail([...path, 'secret'], "Hookwell makes a routine's secret, and shows it once");
  let trigger = typed(fields.trigger);
  let source: WantedRoutine['source'];
  if (isFields(trigger) && trigger.type === 'subscription' && !('connection_id' in trigger)) {
    const { source: name, subscription_id, ...rest } = trigger;
    const at = [...path, 'trigger'];
    source = {
      name: textAt(file, [...at, 'source'], name) ?? file.fail(at, "the trigger needs a source: a source's name or id"),
      subscriptionId: textAt(file, [...at, 'subscription_id'], subscription_id),
    };
    trigger = { ...rest, ...UNRESOLVED };
  }
  const target = readTarget(file, [...path, 'target'], typed(fields.target));
  const document = checked(
    file,
    path,
    NewRoutine,
    { ...fields, trigger, target },
    (given) =>
      (given.target && givenProblem(given.target)) ??
      transformProblem({ transform: given.transform, target: targetOrDefault(given) }) ??
      routineProblem(
        {
          trigger: triggerOf(given.trigger),
          event_type: given.event_type ?? null,
          filters: storeFilters(given.filters ?? []),
        },
        Date.now(),
      ),
  );
  return { path, name: document.name, id: textAt(file, [...path, 'id'], id), document, source };
}

function readList<Item extends Entry>(
  file: YamlFile,
  key: string,
  list: unknown,
  read: (file: YamlFile, path: Path, value: unknown) => Item,
): Item[] | undefined {
  if (list === undefined || list === null) return undefined;
  if (!Array.isArray(list)) return file.fail([key], `${key} must be a list, with "- " before each`);
  const items = list.map((value, index) => read(file, [key, index], value));
  const [byId, byName] = [new Map<string, Item>(), new Map<string, Item>()];
  for (const item of items) {
    const namesake = byName.get(item.name);
    const twin = (item.id && byId.get(item.id)) || (!(namesake?.id && item.id) && namesake);
    if (twin)
      file.fail(item.path, `"${item.name}" is also at ${file.placeOf(twin.path)}; give each its own name or id`);
    byName.set(item.name, item);
    if (item.id) byId.set(item.id, item);
  }
  return items;
}

/** Whether reading the file may take the senders that the workspace has already. */
export function namesOwnSender({ value }: YamlFile): boolean {
  const sources: unknown[] = isFields(value) && Array.isArray(value.sources) ? value.sources : [];
  return sources.some((source) => isFields(source) && typeof source.vendor === 'string' && isCustom(source.vendor));
}

/** Checks all that can be checked without a server. A sender in the file replaces its namesake among `stored`. */
export function readWanted(file: YamlFile, stored: Profile[] = []): Wanted {
  if (file.value === null) file.fail([], 'the file is empty; "hookwell export" writes one to start from');
  const { senders: listed, sources, routines } = fieldsAt(file, [], file.value, ['sources', 'routines', 'senders']);
  const senders = readList(file, 'senders', listed, readSender);
  const profiles = [...(senders ?? []).map(({ profile }) => profile), ...stored];
  return {
    senders,
    sources: readList(file, 'sources', sources, (_file, path, value) => readSource(file, path, value, profiles)),
    routines: readList(file, 'routines', routines, readRoutine),
  };
}
