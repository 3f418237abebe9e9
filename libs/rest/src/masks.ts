import { compilePointer, type Evidence, MASKED, permits, type Pointer, type Source } from '#libs/model';
import type { Member } from './access.js';

const EVERYTHING: Pointer[] = [[]];

/** The pointers whose values this caller may not see in the source's events. A deleted source's are no longer known. */
export function maskOf({ actor, workspace }: Member, { connection_id }: Pick<Source, 'connection_id'>): Pointer[] {
  if (connection_id === null || permits(actor.role, 'body.unmask')) return [];
  return workspace.connections.get(connection_id)?.mask.map((pointer) => compilePointer(pointer)!) ?? EVERYTHING;
}

/** With the rest of a body, its digest would confirm a guess at a masked value. */
export function hidesDigest(who: Member, source: Pick<Source, 'connection_id'>): boolean {
  return permits(who.actor.role, 'body.read') && maskOf(who, source).length > 0;
}

export function maskedEvidence(who: Member, evidence: Evidence): Evidence {
  return hidesDigest(who, evidence) ? { ...evidence, body_sha256: MASKED } : evidence;
}
