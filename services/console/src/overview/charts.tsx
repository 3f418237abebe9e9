import { type ReactNode, useState } from 'react';
import type { Counts, CountsOverTime } from '#libs/api';
import type { SourceQuery } from '#libs/api/documents';
import { SECOND_MS } from '#libs/model';
import { formatCount, formatDuration, formatTime } from '../ui/format.js';
import { Link, type Params } from '../ui/link.js';

const HEIGHT = 100;

/** So that one event among thousands still shows. */
const LEAST_HEIGHT = 4;

/** One step of time, or all of them. */
type Stretch = Counts & Pick<CountsOverTime, 'delivery'>;

interface Measure {
  title: string;
  /** The height of its bar. */
  value: (stretch: Stretch) => number;
  /** The figure, and the words under it. */
  read: (stretch: Stretch) => [string, string];
  /** The page that lists what it counts. `period` narrows that to the events which arrived then. */
  link: (of: Params, period: Params) => { to: string; params: Params };
}

function counting(name: keyof Counts, title: string, about: string, link: Measure['link']): Measure {
  return { title, value: (stretch) => stretch[name], read: (stretch) => [formatCount(stretch[name]), about], link };
}

function arrivals(params: Params = {}): Measure['link'] {
  return (of, period) => ({ to: '/receipts', params: { ...of, ...period, ...params } });
}

/** A run is counted when it ends, and listed by when its event arrived, so its link has no period. */
function runs(run_status: string): Measure['link'] {
  return (of) => ({ to: '/receipts', params: { ...of, run_status } });
}

const MEASURES = {
  admitted: counting('admitted', 'Admitted', 'verified and recorded', arrivals()),
  ignored: counting('ignored', 'Ignored', 'taken by no routine', arrivals({ result: 'ignored' })),
  received: counting('admitted', 'Events', 'seen by this routine', arrivals()),
  skipped: counting('ignored', 'Ignored', 'started no run', arrivals({ result: 'ignored' })),
  refused: counting('refused', 'Refused', 'answered with an error', (of) => ({
    to: '/refusals',
    params: { source: of.connection_id },
  })),
  failed: counting('failed', 'Failed', 'runs that gave up', runs('failed')),
  delivery: {
    title: 'Time to deliver',
    value: ({ delivery }) => (delivery ? Math.max(delivery.mean_ms, 1) : 0),
    read: ({ delivery }) =>
      delivery
        ? [formatDuration(delivery.mean_ms), `mean; the slowest ${formatDuration(delivery.max_ms)}`]
        : ['–', 'none measured'],
    link: runs('succeeded'),
  },
} satisfies Record<string, Measure>;

export type MeasureName = keyof typeof MEASURES;

interface BarsProps {
  values: number[];
  pointed?: number;
  onPoint: (step?: number) => void;
}

function Bars({ values, pointed, onPoint }: BarsProps): ReactNode {
  const peak = Math.max(...values);
  return (
    <svg
      viewBox={`0 0 ${values.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden
      onPointerLeave={() => onPoint()}
    >
      {values.map((value, step) => {
        const height = value && Math.max(LEAST_HEIGHT, (value / peak) * HEIGHT);
        return (
          <g key={step} onPointerEnter={() => onPoint(step)}>
            <rect className={step === pointed ? 'lane pointed' : 'lane'} x={step} width={1} height={HEIGHT} />
            <rect className="bar" x={step + 0.14} y={HEIGHT - height} width={0.72} height={height} />
          </g>
        );
      })}
    </svg>
  );
}

interface ChartsProps {
  counts: CountsOverTime;
  of: SourceQuery;
  measures: MeasureName[];
}

/** Each measure has its own scale, since three failures matter beside a million events. Pointing reads all of them. */
export function Charts({ counts: { steps, totals, delivery, step_s }, of, measures }: ChartsProps): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const step = pointed === undefined ? undefined : steps[pointed];
  const since = (step ?? steps[0]!).starts_at;
  const before = step && new Date(Date.parse(since) + step_s * SECOND_MS).toISOString();
  const subject = { connection_id: of.connection_id, routine_id: of.routine_id };
  return (
    <div className="charts">
      {measures.map((name) => {
        const { title, value, read, link }: Measure = MEASURES[name];
        const [figure, about] = read(step ?? { ...totals, delivery });
        return (
          <Link key={name} className={`chart ${name}`} {...link(subject, { since, before })}>
            <h2>{title}</h2>
            <strong>{figure}</strong>
            <small className="clip">{about}</small>
            <Bars values={steps.map(value)} pointed={pointed} onPoint={setPointed} />
            <footer>
              <span>{formatTime(since, 'minute')}</span>
              <span>{before ? formatTime(before, 'minute') : 'now'}</span>
            </footer>
          </Link>
        );
      })}
    </div>
  );
}
