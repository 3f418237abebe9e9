import { type RoutineSettings, subscriptionKey, type WorkspaceConfiguration } from '#libs/config';
import { conditionsOf, readFilters } from '#libs/model';
import { findProfile, type Profile } from '#libs/vendors';

const TRACE_CONTEXT = ['traceparent', 'tracestate'];

/** What a source would have after a change that is being decided. */
interface Proposed {
  keepHeaders?: readonly string[];
  profile?: Profile;
}

/** Undefined where there is nothing to check: a schedule ignores filters, and a deleted source sends nothing. */
function keptHeaders(
  workspace: WorkspaceConfiguration,
  trigger: RoutineSettings['trigger'],
  { keepHeaders, profile }: Proposed,
): readonly string[] | undefined {
  if (trigger.type === 'schedule') return undefined;
  if (trigger.type === 'alert') return [];
  if (trigger.type === 'webhook') return [...findProfile('openbot_sha256')!.eventHeaders, ...TRACE_CONTEXT];
  const subscription = workspace.subscriptions.get(subscriptionKey(trigger.connection_id, trigger.subscription_id));
  if (!subscription) return undefined;
  const own = keepHeaders ?? workspace.connections.get(trigger.connection_id)?.keep_headers ?? [];
  return [
    ...((profile ?? workspace.findProfile(subscription.signature_profile))?.eventHeaders ?? []),
    ...own,
    ...TRACE_CONTEXT,
  ];
}

/** A header that the routine filters on and its source does not keep, or would not after a proposed change. */
export function unkeptHeader(
  workspace: WorkspaceConfiguration,
  { trigger, filters }: Pick<RoutineSettings, 'trigger' | 'filters'>,
  proposed: Proposed = {},
): string | undefined {
  const kept = keptHeaders(workspace, trigger, proposed)?.map((name) => name.toLowerCase());
  const named = conditionsOf(readFilters(filters)).flatMap((each) => ('header' in each ? each.header : []));
  return kept && named.find((name) => !kept.includes(name.toLowerCase()));
}
