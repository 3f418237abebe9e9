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
import { Sidebar } from './sidebar.js';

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
            <Route path="/" component={OverviewPage} />
            <Route path="/sources" component={SourcesPage} />
            <Route path="/sources/new" component={NewSourcePage} />
            <Route path="/sources/senders/new">
              <SenderPage />
            </Route>
            <Route path="/sources/senders/:provider">{({ provider }) => <SenderPage provider={provider} />}</Route>
            <Route path="/sources/:id">{({ id }) => <SourcePage id={id} />}</Route>
            <Route path="/routines" component={RoutinesPage} />
            <Route path="/routines/new" component={NewRoutinePage} />
            <Route path="/routines/:id">{({ id }) => <RoutinePage id={id} />}</Route>
            <Route path="/receipts" component={ReceiptsPage} />
            <Route path="/receipts/:id">{({ id }) => <ReceiptPage id={id} />}</Route>
            <Route path="/refusals" component={RefusalsPage} />
            <Route path="/members" component={MembersPage} />
            <Route path="/tokens" component={TokensPage} />
            <Route path="/audit" component={AuditPage} />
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
