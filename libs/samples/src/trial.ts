import { HMAC_DEFAULTS, SENDER_METHODS, type SenderDefinition, senderProblem, type Verification } from '#libs/vendors';
import { type Guess, hmacGuesses, signatureHeaders, tokenGuesses } from './guesses.js';
import { bodiesOf, headerOf, type SampleRequest, valueAt } from './request.js';
import { verifies } from './verify.js';

export interface Trial {
  /** Whether the sample verifies under the definition as it was given. */
  verifies: boolean;
  /** That definition, or else the nearest one under which it does. Null if none was found. */
  definition: SenderDefinition | null;
  /** The settings to change. Null stands for one that is left out. */
  changes: { field: string; from: unknown; to: unknown }[];
  /** In whole sentences: what the sample's id and type would be, or what to check. */
  notes: string[];
}

const DEFAULTS: Record<string, unknown> = { ...HMAC_DEFAULTS, unit: 's' };

/** Leaves out what is absent or a default, as a person would write it. */
function tidy(definition: SenderDefinition): SenderDefinition {
  const text = JSON.stringify(definition, (name, value: unknown) => (value === DEFAULTS[name] ? undefined : value));
  return JSON.parse(text) as SenderDefinition;
}

function fieldsOf(value: unknown, path: string = ''): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[path, value]];
  return Object.entries(value).flatMap(([name, each]) => fieldsOf(each, path ? `${path}.${name}` : name));
}

function changesBetween(given: SenderDefinition, found: SenderDefinition): Trial['changes'] {
  const [before, after] = [new Map(fieldsOf(tidy(given))), new Map(fieldsOf(found))];
  const valueIn = (fields: Map<string, unknown>, field: string): unknown => {
    const parent = field.slice(0, field.lastIndexOf('.') + 1);
    const hasDefault =
      fields.get('verify.type') === 'hmac' && [...fields.keys()].some((each) => each.startsWith(parent));
    return fields.get(field) ?? ((hasDefault && DEFAULTS[field.slice(parent.length)]) || null);
  };
  const spelled = (field: string, value: unknown): string =>
    field.endsWith('.header') ? String(value).toLowerCase() : JSON.stringify(value);
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((field) => ({ field, from: valueIn(before, field), to: valueIn(after, field) }))
    .filter(({ field, from, to }) => spelled(field, from) !== spelled(field, to));
}

/** A sample says nothing of the tolerance, nor against a timestamp that is not signed. */
function withOwnTime(verify: Verification, own: Verification | undefined): Verification[] {
  if (verify.type !== 'hmac' || own?.type !== 'hmac' || !own.timestamp) return [verify];
  const { tolerance_s } = own.timestamp;
  if (verify.timestamp) return [{ ...verify, timestamp: { ...verify.timestamp, tolerance_s } }];
  return [{ ...verify, timestamp: own.timestamp }, verify];
}

async function* guesses(requests: SampleRequest[], given: Guess | undefined, secret: string): AsyncGenerator<Guess> {
  if (given) yield given;
  for (const verify of tokenGuesses(requests[0]!, secret)) yield { verify, id: given?.id };
  for await (const guess of hmacGuesses(requests, given, secret)) {
    for (const verify of withOwnTime(guess.verify, given?.verify)) yield { verify, id: guess.id };
  }
}

function readingNotes(request: SampleRequest, { id, type }: SenderDefinition): string[] {
  return Object.entries({ id, type }).flatMap(([name, at]) => {
    if (!at) return name === 'id' ? 'No id is set, so a retry would be another event.' : [];
    const value = valueAt(request, at);
    if (value !== undefined) return `Its ${name} is ${JSON.stringify(value.slice(0, 256))}.`;
    return `It has no ${name} at ${at.header ?? at.pointer}.`;
  });
}

function failureNotes(request: SampleRequest, secret: string): string[] {
  const names = signatureHeaders(request).map(([name]) => name);
  const stated = Number(headerOf(request, 'content-length') ?? NaN);
  const lengths = bodiesOf(request).map((body) => new TextEncoder().encode(body).length);
  const notes = [
    names.length === 0
      ? 'No header looks like a signature, and the secret is in no header or parameter. Check the secret, and that the sample has all its headers.'
      : `No usual setting gives what is in ${names.join(' or ')}. Check the secret, and that the body is exactly as it was sent.`,
  ];
  if (stated >= 0 && !lengths.includes(stated)) {
    notes.push(
      `Content-Length says ${stated} bytes and the sample's body has ${lengths[0]}, so it was changed or cut.`,
    );
  }
  if (secret !== secret.trim()) notes.push('The secret starts or ends with white space, which counts as part of it.');
  if (headerOf(request, 'webhook-signature') ?? headerOf(request, 'svix-signature')) {
    notes.push('Its headers are those of Standard Webhooks, which is the built-in vendor standard_webhooks.');
  }
  return notes;
}

/** Says whether a sample verifies, and if not, which settings would make it. Without a definition it looks for one. */
export async function trySample(sample: SampleRequest, secret: string, given?: SenderDefinition): Promise<Trial> {
  const method = SENDER_METHODS.find((each) => each === sample.method);
  const failed = { verifies: false, definition: null, changes: [] };
  if (!method) return { ...failed, notes: [`A sender's method is one of ${SENDER_METHODS.join(', ')}.`] };
  const known = given?.methods ?? ['POST'];
  const methods = known.includes(method) ? given?.methods : [...(given ? known : []), method];
  const requests = bodiesOf(sample).map((body) => ({ ...sample, body }));

  for await (const guess of guesses(requests, given, secret)) {
    const definition = tidy({ ...given, verify: guess.verify, id: guess.id, methods });
    if (senderProblem(definition)) continue;
    for (const request of requests) {
      if (!(await verifies(request, definition, secret))) continue;
      const changes = given ? changesBetween(given, definition) : [];
      const asGiven = guess === given && changes.length === 0;
      return {
        verifies: asGiven,
        definition: asGiven ? given : definition,
        changes,
        notes: readingNotes(request, definition),
      };
    }
  }
  return { ...failed, notes: failureNotes(sample, secret) };
}

/** A trial's first lines, for a terminal or a page. */
export function verdictOf({ verifies, definition, changes }: Trial): string[] {
  if (verifies) return ['The sample verifies.'];
  if (!definition) return ['The sample does not verify.'];
  if (changes.length === 0) return ['The sample verifies with the settings that were found.'];
  const steps = changes.map(({ field, to }) =>
    to === null ? `Remove ${field}.` : `Set ${field} to ${JSON.stringify(to)}.`,
  );
  return ['The sample does not verify. It would with these changes:', ...steps];
}
