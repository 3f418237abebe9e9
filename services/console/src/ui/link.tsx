import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { Link as RouterLink, useLocation, useSearchParams } from 'wouter';
import { useSession } from '../session/session.js';
import { confirmLeaving } from './unsaved.js';

export type Params = Record<string, string | null | undefined>;

function useHref(): (path: string, params?: Params) => string {
  const { workspaceId } = useSession();
  return (path, params) => {
    const given = Object.entries({ workspace: workspaceId, ...params }).filter(([, value]) => value);
    return `${path}?${new URLSearchParams(given).toString()}`;
  };
}

/** A link within the present workspace. It asks before it leaves a page that has unsaved edits. */
export function Link({ to, params, ...rest }: { to: string; params?: Params } & ComponentProps<'a'>): ReactNode {
  const [path, navigate] = useLocation();
  const href = useHref()(to, params);
  const follow = (event: MouseEvent<HTMLAnchorElement>): void => {
    rest.onClick?.(event);
    if (to === path || event.defaultPrevented) return;
    event.preventDefault();
    confirmLeaving(() => navigate(href));
  };
  return <RouterLink {...rest} href={href} onClick={follow} />;
}

/** Goes without asking. Where the user may not mean to leave their edits, call it through `confirmLeaving`. */
export function useGo(): (path: string, params?: Params) => void {
  const [, navigate] = useLocation();
  const hrefOf = useHref();
  return (path, params) => navigate(hrefOf(path, params));
}

/** The address's parameters, and a way to change some. Any change starts a list again from its first page. */
export function useParams(): [Record<string, string | undefined>, (change: Params) => void] {
  const [path] = useLocation();
  const params = Object.fromEntries(useSearchParams()[0]);
  const go = useGo();
  return [params, (change) => go(path, { ...params, cursor: null, ...change })];
}
