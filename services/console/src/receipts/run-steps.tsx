import { Ban, Check, Clock, Ellipsis, Play, Radio, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Answer } from '#libs/api';
import { useSession } from '../session/session.js';
import { formatCount, visible } from '../ui/format.js';
import { sentence } from '../ui/problems.js';
import { Step } from '../ui/steps.js';
import { Ago, Time } from '../ui/text.js';
import { Exchange } from './exchange.js';

type Run = Answer<'readRun'>;

const LOOKS = {
  succeeded: { mark: Check, tone: 'good' },
  cancelled: { mark: Ban, tone: 'plain' },
  failed: { mark: X, tone: 'bad' },
  expired: { mark: X, tone: 'bad' },
} as const;

function AttemptStep({ of }: { of: Run['history'][number] }): ReactNode {
  const { attempt, status, http_status, error, reply, sent, started_at, duration_ms } = of;
  return (
    <Step
      {...LOOKS[status]}
      title={`Attempt ${attempt} ${status}${http_status === null ? '' : ` with ${http_status}`}`}
      aside={
        <>
          {formatCount(Math.round(duration_ms))} ms · <Time at={started_at} />
        </>
      }
    >
      {error && <p>{sentence(visible(error))}</p>}
      {sent ? <Exchange attempt={of} sent={sent} /> : reply && <pre className="quoted">{visible(reply, true)}</pre>}
    </Step>
  );
}

export function PublishedStep({ routineId }: { routineId: string }): ReactNode {
  return (
    <Step mark={Radio} tone="good" title="Published to the RUNS stream">
      <p>
        <code>
          hookwell.runs.{useSession().workspaceId}.{routineId}
        </code>
      </p>
    </Step>
  );
}

function PresentStep({ run: { run_status, next_attempt_at } }: { run: Run }): ReactNode {
  switch (run_status) {
    case 'queued':
      return (
        <Step mark={Clock} tone="info" title="Queued">
          <p className="muted">It waits for a worker or for its turn, and while its routine is on hold or paused.</p>
        </Step>
      );
    case 'running':
      return <Step mark={Play} tone="info" title="Running" />;
    case 'retrying':
      return (
        <Step mark={Clock} tone="warn" title={<>Next attempt {next_attempt_at && <Ago at={next_attempt_at} />}</>} />
      );
    case 'failed':
      return (
        <Step mark={X} tone="bad" title="Failed">
          <p className="muted">It is tried again only if someone retries it.</p>
        </Step>
      );
    case 'cancelled':
      return <Step mark={Ban} tone="plain" title="Cancelled" />;
    default:
      return null;
  }
}

export function RunSteps({ run }: { run: Run }): ReactNode {
  const dropped = (run.history[0]?.attempt ?? 1) - 1;
  return (
    <>
      {dropped > 0 && (
        <Step mark={Ellipsis} tone="plain" title={`${formatCount(dropped, 'earlier attempt')} not shown`}>
          <p className="muted">A run keeps only its latest attempts.</p>
        </Step>
      )}
      {run.history.map((attempt) => (
        <AttemptStep key={attempt.attempt} of={attempt} />
      ))}
      <PresentStep run={run} />
    </>
  );
}
