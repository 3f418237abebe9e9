import { checked, definitionOf, SenderDocument } from '#libs/api/documents';
import {
  HMAC_DEFAULTS,
  type Location,
  type SenderDefinition,
  type SenderMethod,
  senderProblem,
  USUAL_WINDOW_S,
} from '#libs/vendors';

/** A definition as the form holds it: a text for each field, kept while another kind of verification is chosen. */
export interface Draft {
  kind: 'hmac' | 'header' | 'query' | 'basic';
  header: string;
  query: string;
  algorithm: string;
  separator: string;
  prefix: string;
  encoding: string;
  key: string;
  /** A line feed is written as `\n`, since the field has one line. */
  signed: string;
  /** A header's name, or an item such as `t=`. */
  time: string;
  timeIn: 'none' | 'header' | 'item';
  unit: string;
  tolerance: string;
  /** A header's name or a pointer. */
  id: string;
  type: string;
  methods: SenderMethod[];
}

function textOf(at: Location | null | undefined): string {
  return at?.header ?? at?.pointer ?? '';
}

function locationOf(typed: string): Location | undefined {
  const text = typed.trim();
  if (text === '') return undefined;
  return text.startsWith('/') ? { pointer: text } : { header: text };
}

export function draftOf({ verify, id, type, methods = ['POST'] }: SenderDefinition): Draft {
  const { type: kind, ...given } = verify;
  const fields = { ...HMAC_DEFAULTS, header: '', query: '', separator: '', timestamp: undefined, ...given };
  const { timestamp, signed, ...texts } = fields;
  const { header, item, unit = 's', tolerance_s = USUAL_WINDOW_S } = timestamp ?? {};
  return {
    ...texts,
    kind: kind === 'token' ? (texts.query ? 'query' : 'header') : kind,
    signed: signed.replaceAll('\n', '\\n'),
    time: header ?? item ?? '',
    timeIn: header ? 'header' : item ? 'item' : 'none',
    unit,
    tolerance: String(tolerance_s ?? ''),
    id: textOf(id),
    type: textOf(type),
    methods,
  };
}

export const NEW_DRAFT = draftOf({ verify: { type: 'hmac', header: '' } });

function verificationOf(draft: Draft): object {
  const { kind, algorithm, separator, encoding, key, timeIn, unit } = draft;
  const [header, prefix] = [draft.header.trim(), draft.prefix.trimStart() || undefined];
  if (kind === 'basic') return { type: 'basic' };
  if (kind === 'query') return { type: 'token', query: draft.query.trim() };
  if (kind === 'header') return { type: 'token', header, prefix };
  const tolerance_s = draft.tolerance.trim() === '' ? null : Number(draft.tolerance);
  const chosen = Object.entries({ algorithm, encoding, key, signed: draft.signed.replaceAll('\\n', '\n') });
  return {
    type: 'hmac',
    header,
    separator: separator || undefined,
    prefix,
    ...Object.fromEntries(chosen.filter(([name, value]) => value !== HMAC_DEFAULTS[name as 'key'])),
    timestamp: timeIn === 'none' ? undefined : { [timeIn]: draft.time.trim(), unit, tolerance_s },
  };
}

/** Throws what the server would refuse it with. */
export function definitionOfDraft(draft: Draft): SenderDefinition {
  const methods = draft.methods.join() === 'POST' ? undefined : draft.methods;
  const fields = { verify: verificationOf(draft), id: locationOf(draft.id), type: locationOf(draft.type), methods };
  return definitionOf(checked(SenderDocument, fields, (document) => senderProblem(definitionOf(document))));
}
