import { Component, type ReactNode, useEffect, useRef } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { AuditPage } from '../access/audit-page.js';
import { MembersPage } from '../access/members-page.js';
import { TokensPage } from '../access/tokens-page.js';
import { OverviewPage } from '../overview/overview-page.js';
import { ReceiptPage } from '../receipts/receipt-page.js';
import { ReceiptsPage } from '../receipts/receipts-page.js';
import { RefusalsPage } from '../refusals/refusals-page.js';
import { NewRoutinePage } from '../routines/new-routine-page.js';
import { RoutinePage } from '../routines/routine-page.js';
import { RoutinesPage } from '../routines/routines-page.js';
import { SenderPage } from '../senders/sender-page.js';
import { NewSourcePage } from '../sources/new-source-page.js';
import { SourcePage } from '../sources/source-page.js';
import { SourcesPage } from '../sources/sources-page.js';
import { Missing } from '../ui/empty.js';
import { LeaveGuard } from '../ui/leave-guard.js';
import { Notice } from '../ui/notice.js';
import { Toasts } from '../ui/toasts.js';
import { PAGE_PATHS } from './paths.js';
import { Sidebar } from './sidebar.js';

const PAGES: Record<(typeof PAGE_PATHS)[number], (params: Record<string, string | undefined>) => ReactNode> = {
  '/': () => <OverviewPage />,
  '/sources': () => <SourcesPage />,
  '/sources/new': () => <NewSourcePage />,
  '/sources/senders/new': () => <SenderPage />,
  '/sources/senders/:provider': ({ provider }) => <SenderPage provider={provider} />,
  '/sources/:connection_id': ({ connection_id }) => <SourcePage id={connection_id!} />,
  '/routines': () => <RoutinesPage />,
  '/routines/new': () => <NewRoutinePage />,
  '/routines/:routine_id': ({ routine_id }) => <RoutinePage id={routine_id!} />,
  '/receipts': () => <ReceiptsPage />,
  '/receipts/:receipt_id': ({ receipt_id }) => <ReceiptPage id={receipt_id!} />,
  '/refusals': () => <RefusalsPage />,
  '/members': () => <MembersPage />,
  '/tokens': () => <TokensPage />,
  '/audit': () => <AuditPage />,
};

/** Keeps a fault in one page from blanking the others. */
class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    return <Notice tone="bad">This page could not be shown. The browser's developer console has the cause.</Notice>;
  }
}

export function Layout(): ReactNode {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div className="layout">
      <Sidebar />
      <main ref={main} tabIndex={-1}>
        <Boundary key={path}>
          <Switch>
            {PAGE_PATHS.map((pattern) => (
              <Route key={pattern} path={pattern}>
                {PAGES[pattern]}
              </Route>
            ))}
            <Route>
              <Missing what="page" back="/" />
            </Route>
          </Switch>
        </Boundary>
      </main>
      <LeaveGuard />
      <Toasts />
    </div>
  );
}
