import type { RoutineEntity } from '#libs/config';
import { type Delivery, deliveryOf, type Proof } from '#libs/messages';
import {
  buildPrompt,
  envelopeProblem,
  eventData,
  isTooLong,
  MAX_ENVELOPE_BYTES,
  MAX_PROMPT_LENGTH,
  readPointer,
} from '#libs/model';
import { type IncomingRequest, inspect, type PreparedKey } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import type { Caller, Refusal } from '../admission/admitter.js';

export const PROFILE = findProfile('openbot_sha256')!;

const EXPECTATION = {
  profile: PROFILE,
  notificationUrl: null,
  upstreamConnectionId: null,
  maxBodyBytes: MAX_ENVELOPE_BYTES,
};

/** More than the marking and the fields beside `data` can take, so that most events need no prompt built. */
const PROMPT_OVERHEAD = 8192;
/** One byte of a body is at most this many characters of a prompt, as an escape. */
const MAX_GROWTH = 6;

export function callerOf(workspaceId: string, { routine_id }: RoutineEntity, address: string): Caller {
  const source = { connection_id: null, subscription_id: null, routine_id };
  return { workspaceId, source, key: `${routine_id} ${address}` };
}

function promptIsTooLong(routine: RoutineEntity, { fact, body }: Delivery, nowMs: number): boolean {
  const longest = (routine.instruction?.length ?? 0) + PROMPT_OVERHEAD + body.length * MAX_GROWTH;
  if (!routine.instruction || longest <= MAX_PROMPT_LENGTH || fact.matches[0]?.result !== 'started') return false;
  const evidence = { ...fact, routine_id: routine.routine_id, received_at: new Date(nowMs).toISOString() };
  return isTooLong(buildPrompt(routine, { evidence, body }));
}

/** What a request to a routine's URL comes to, once its body has been read. */
export function judge(
  caller: Caller,
  routine: RoutineEntity,
  key: { version: string; key: PreparedKey },
  request: IncomingRequest,
  nowMs: number,
): Delivery | Refusal {
  const inspection = inspect({ ...EXPECTATION, keys: [key] }, request, nowMs);
  if (inspection.kind === 'refused') return inspection;
  const [inspected] = inspection.kind === 'events' ? inspection.events : [];
  if (!inspected) throw new Error(`${PROFILE.name} has neither handshakes nor batches`);
  const refuse = (status: number, cause: string, detail: string): Refusal => {
    return { status, cause, detail, claimedId: inspected.deliveryId };
  };

  const problem = envelopeProblem(inspected.data);
  if (problem) return refuse(400, 'body_invalid', problem);
  // The verifier would cut a type of 256 characters short where they take two code units each.
  const eventType = readPointer(inspected.data, ['type']) as string;
  const event = { ...inspected, eventType, data: eventData(caller.source, inspected.data) };
  const proof: Proof = { signature_profile: PROFILE.name, key_version: key.version, trust: PROFILE.trust };
  const delivery = deliveryOf(caller, proof, event, [routine], false);
  if (!promptIsTooLong(routine, delivery, nowMs)) return delivery;
  const detail = `the routine's instruction and the event are together longer than ${MAX_PROMPT_LENGTH} characters`;
  return refuse(413, 'prompt_too_long', detail);
}
