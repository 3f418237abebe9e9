import { type Batch, type BatchWrite, ROUTES } from '#libs/api';
import {
  ConnectionChange,
  type DocumentClass,
  NewConnection,
  NewRoutine,
  parseDocument,
  RoutineChange,
  SenderDocument,
  WebhookSubscription,
} from '#libs/api/documents';
import { accept, type Decision, isJsonObject, type JsonValue, permits, refuse, type Role } from '#libs/model';
import { vaguely } from '../webhooks/vague-refusals.js';

const MAX_WRITES = 10_000;
const REF = /^new_\w{1,64}$/;

/** Each operation's one parameter, and the class of its body. */
const OPERATIONS: Record<BatchWrite['operation'], [parameter: string | null, body?: DocumentClass<object>]> = {
  putSender: ['provider', SenderDocument],
  deleteSender: ['provider'],
  createConnection: ['ref', NewConnection],
  changeConnection: ['connection_id', ConnectionChange],
  deleteConnection: ['connection_id'],
  putSubscription: ['connection_id', WebhookSubscription],
  createRoutine: [null, NewRoutine],
  changeRoutine: ['routine_id', RoutineChange],
  deleteRoutine: ['routine_id'],
};

/** Leaves the writes unread, since each has the limits of a whole document. */
export function readBatch(json: JsonValue): Decision<Omit<Batch, 'writes'> & { writes: JsonValue[] }> {
  const { writes, dry_run = false, ...rest } = isJsonObject(json) ? json : { writes: null };
  if (!Array.isArray(writes) || typeof dry_run !== 'boolean' || Object.keys(rest).length > 0)
    return refuse('invalid', 'the document must have a list of writes, and beside it only dry_run: true or false');
  if (writes.length <= MAX_WRITES) return accept({ writes, dry_run });
  return refuse('too_large', `${writes.length} writes are more than the ${MAX_WRITES} that can be made at once`);
}

export function readWrite(json: JsonValue, role: Role): Decision<BatchWrite> {
  const { operation: name, body, ...given } = isJsonObject(json) ? json : { operation: null, body: null };
  const names = Object.keys(OPERATIONS) as BatchWrite['operation'][];
  const operation = names.find((each) => each === name);
  if (!operation) return refuse('invalid', `operation must be one of ${names.join(', ')}`);
  // A batch never proposes.
  const access = [ROUTES[operation].access].flat().filter((each) => each !== 'routine.propose');
  if (!access.some((each) => each !== 'token' && each !== 'public' && permits(role, each)))
    return refuse('forbidden', `the role ${role} lacks the permission ${access.join(' or ')}`);

  const [parameter, type] = OPERATIONS[operation];
  const fields: Record<string, unknown> = given;
  if (Object.keys(fields).some((each) => each !== parameter) || (!type && body !== undefined))
    return refuse('invalid', `${operation} takes only ${[parameter, type && 'body'].filter(Boolean).join(' and ')}`);
  const value = parameter && fields[parameter];
  if (parameter === 'ref') {
    if (value !== undefined && !(typeof value === 'string' && REF.test(value)))
      return refuse('invalid', 'ref must be "new_" and 1 to 64 letters, digits or "_"');
  } else if (parameter && typeof value !== 'string') return refuse('invalid', `${parameter} must be text`);

  const parsed = type ? parseDocument(type, body) : accept(undefined);
  if (!parsed.ok) return operation === 'putSubscription' ? vaguely(parsed) : parsed;
  return accept({ ...fields, operation, body: parsed.value } as BatchWrite);
}
