import { type ReactNode, useState } from 'react';
import { type CountedPeriod, PERIODS, type SourceQuery } from '#libs/api/documents';
import { useApi } from '../session/hooks.js';
import { Choices } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { Charts, type MeasureName } from './charts.js';

export function PeriodChoices(props: { value: CountedPeriod; onChange: (period: CountedPeriod) => void }): ReactNode {
  return <Choices label="Period" {...props} options={PERIODS.map((each) => [each, each])} />;
}

interface ActivityProps {
  /** Empty for the whole workspace. */
  of: SourceQuery;
  measures: MeasureName[];
}

export function LiveCharts({ of, measures, period }: ActivityProps & { period: CountedPeriod }): ReactNode {
  const query = useApi('readCounts', { query: Object.assign({ period }, of) }, { everyMs: 5000, keep: true });
  return <Loaded query={query}>{(counts) => <Charts counts={counts} of={of} measures={measures} />}</Loaded>;
}

/** The charts of one source or routine. */
export function Activity(props: ActivityProps): ReactNode {
  const [period, setPeriod] = useState<CountedPeriod>('24h');
  return (
    <section className="activity" aria-label="Activity">
      <header>
        <h2>Activity</h2>
        <PeriodChoices value={period} onChange={setPeriod} />
      </header>
      <LiveCharts key={props.of.routine_id ?? props.of.connection_id} {...props} period={period} />
    </section>
  );
}
