import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useLocation, useSearch } from 'wouter';
import { Dialog } from './dialog.js';
import { askWith, confirmLeaving, hasUnsaved } from './unsaved.js';

let onTraversal: ((event: Event) => void) | undefined;
// Added before the router's own listener, so that the router can be kept from seeing the event.
addEventListener('popstate', (event) => onTraversal?.(event));

/** Asks before edits are lost. It also guards the browser's own ways out: Back, Forward, reloading and closing. */
export function LeaveGuard(): ReactNode {
  const [question, setQuestion] = useState<{ leave: () => void }>();
  const [[path], search] = [useLocation(), useSearch()];
  const agreed = useRef(false);
  useEffect(() => {
    askWith((leave) => setQuestion({ leave }));
    const { href, pathname } = location;
    agreed.current = false;
    onTraversal = (event) => {
      if (agreed.current || location.pathname === pathname || !hasUnsaved()) return;
      // The browser has already moved, and that cannot be prevented. So the page is put back on top of its history.
      event.stopImmediatePropagation();
      history.pushState(null, '', href);
      confirmLeaving(() => {
        agreed.current = true;
        history.back();
      });
    };
    const onUnload = (event: Event): void => {
      if (hasUnsaved()) event.preventDefault();
    };
    addEventListener('beforeunload', onUnload);
    return () => {
      onTraversal = undefined;
      removeEventListener('beforeunload', onUnload);
    };
  }, [path, search]);

  if (!question) return null;
  const stay = (): void => setQuestion(undefined);
  const leave = (): void => {
    stay();
    question.leave();
  };
  return (
    <Dialog title="Leave without saving?" onClose={stay}>
      <p>What you have entered or not yet copied here will be lost.</p>
      <div className="row submit">
        <button type="button" className="primary danger" onClick={leave}>
          Discard
        </button>
        <button type="button" onClick={stay} data-harmless>
          Keep editing
        </button>
      </div>
    </Dialog>
  );
}
