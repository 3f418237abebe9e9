import { type ReactNode, useState } from 'react';
import type { Counts, CountsOverTime } from '#libs/api';
import { SECOND_MS } from '#libs/model';
import { formatCount, formatTime } from '../ui/format.js';
import { Link, type Params } from '../ui/link.js';

const HEIGHT = 100;

/** So that one event among thousands still shows. */
const LEAST_HEIGHT = 4;

const MEASURES: { name: keyof Counts; title: string; about: string; to: string; params?: Params }[] = [
  { name: 'admitted', title: 'Admitted', about: 'verified and recorded', to: '/receipts' },
  {
    name: 'ignored',
    title: 'Ignored',
    about: 'taken by no routine',
    to: '/receipts',
    params: { result: 'ignored' },
  },
  { name: 'refused', title: 'Refused', about: 'answered with an error', to: '/refusals' },
  { name: 'failed', title: 'Failed', about: 'runs that gave up', to: '/receipts', params: { run_status: 'failed' } },
];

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

/** Each measure has its own scale, since three failures matter beside a million events. Pointing reads all four. */
export function Charts({ counts: { steps, totals, step_s } }: { counts: CountsOverTime }): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const step = pointed === undefined ? undefined : steps[pointed];
  const since = (step ?? steps[0]!).starts_at;
  const before = step && new Date(Date.parse(since) + step_s * SECOND_MS).toISOString();
  return (
    <div className="charts">
      {MEASURES.map(({ name, title, about, to, params }) => (
        <Link
          key={name}
          className={`chart ${name}`}
          to={to}
          params={name === 'admitted' || name === 'ignored' ? { ...params, since, before } : params}
        >
          <h2>{title}</h2>
          <strong>{formatCount((step ?? totals)[name])}</strong>
          <small className="clip">{about}</small>
          <Bars values={steps.map((each) => each[name])} pointed={pointed} onPoint={setPointed} />
          <footer>
            <span>{formatTime(since, 'minute')}</span>
            <span>{before ? formatTime(before, 'minute') : 'now'}</span>
          </footer>
        </Link>
      ))}
    </div>
  );
}
