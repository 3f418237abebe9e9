import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { PERIODS } from '#libs/api/documents';
import { AllReceipts, RecentReceipts } from '../receipts/recent-receipts.js';
import { useCatalog } from '../session/catalog.js';
import { AddSource } from '../sources/sources-page.js';
import { Empty } from '../ui/empty.js';
import { useParams } from '../ui/link.js';
import { Page, Panel } from '../ui/page.js';
import { LiveCharts, PeriodChoices } from './activity.js';
import { Attention } from './attention.js';

export function OverviewPage(): ReactNode {
  const [params, setParams] = useParams();
  const period = PERIODS.find((each) => each === params.period) ?? '24h';
  const { data: catalog } = useCatalog();

  if (catalog && catalog.sources.length + catalog.routines.length === 0) {
    return (
      <Page title="Overview">
        <div className="panel">
          <Empty icon={Plug} title="Receive your first webhook" action={<AddSource />}>
            Choose a vendor, give it the URL, and paste its secret. Hookwell verifies each event, records it once, and
            hands it on.
          </Empty>
        </div>
      </Page>
    );
  }
  const periods = <PeriodChoices value={period} onChange={(to) => setParams({ period: to })} />;
  return (
    <Page title="Overview" actions={periods}>
      <LiveCharts of={{}} measures={['admitted', 'ignored', 'refused', 'failed']} period={period} />
      <Attention />
      <Panel title="Latest receipts" actions={<AllReceipts filters={{}} />} flush>
        <RecentReceipts filters={{}}>Events appear here the moment that they arrive.</RecentReceipts>
      </Panel>
    </Page>
  );
}
