import type { ReactNode } from 'react';
import type { Attempt, SentRequest } from '#libs/api';
import { sentInWords } from '#libs/client';
import { Copyable } from '../ui/copy.js';
import { visible } from '../ui/format.js';
import { curlOf } from './curl.js';

/** An answer is cut at 2 KiB, or a character before that. */
const NEARLY_2_KIB = 2044;

function Side({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <div className="field" role="group" aria-label={title}>
      <strong>{title}</strong>
      <pre className="quoted" tabIndex={0}>
        {visible(text, true)}
      </pre>
    </div>
  );
}

/** What an attempt sent, beside its answer. It starts open where the attempt failed. */
export function Exchange({ attempt, sent }: { attempt: Attempt; sent: SentRequest }): ReactNode {
  const { status, http_status, reply } = attempt;
  const curl = curlOf(sent);
  return (
    <details className="more" open={status === 'failed'}>
      <summary>Sent and answered</summary>
      <div className="exchange">
        <Side title="Sent" text={sentInWords(sent)} />
        <Side title="Answered" text={[http_status, reply].filter(Boolean).join('\n\n') || 'Nothing'} />
      </div>
      {new Blob([reply ?? '']).size >= NEARLY_2_KIB && (
        <p className="muted">Only the first 2 KiB of an answer are kept.</p>
      )}
      {sent.url && (
        <details className="more">
          <summary>Copy as curl</summary>
          {curl && <Copyable label="curl command" value={curl} />}
          <small>
            {curl
              ? 'It has no valid signature, and you must fill in whatever reads [sealed].'
              : 'The body is too long, or is not text, so a command would send other bytes. Download it instead.'}
          </small>
        </details>
      )}
    </details>
  );
}
