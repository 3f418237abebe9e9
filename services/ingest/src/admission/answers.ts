import type { Reply } from '#libs/model';
import { detailReply } from '#libs/runtime';

export const NOT_FOUND = detailReply(404, 'no webhook is registered at this URL');
export const OUT_OF_TOUCH = detailReply(503, 'the gateway cannot read its configuration');

/**
 * The sender's usual success, marked as the answer to a repeat. A success that has a body of its own, even an empty
 * one, is what the sender needs exactly, so it gets only the header.
 */
export function repeatReply(success: Reply, originalEvidenceId: string): Reply {
  const headers = { ...success.headers, 'hookwell-repeat-of': originalEvidenceId };
  if (success.body !== undefined || success.status === 204) return { ...success, headers };
  const detail = `this repeats an admitted delivery, so nothing was started; to run it again: hookwell runs replay ${originalEvidenceId}`;
  const body = JSON.stringify({ detail, original_evidence_id: originalEvidenceId });
  return { status: success.status, headers: { ...headers, 'content-type': 'application/json' }, body };
}
