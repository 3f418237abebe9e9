import { isDeepStrictEqual } from 'node:util';
import { keepHeadersProblem, type NewConnection } from '#libs/api/documents';
import type { ConnectionEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, type Refusal, refuse } from '#libs/model';
import { signAsOf } from '#libs/targets';
import {
  compileSender,
  isCustom,
  type Profile,
  type SenderDefinition,
  senderNameProblem,
  senderProblem,
} from '#libs/vendors';
import { unkeptHeader } from '../routines/kept-headers.js';
import type { Effect, EventDefinitions } from '../store/decider.js';

export const MAX_SENDERS = 256;

export type SenderEvent =
  | { type: 'SenderDefined'; provider: string; definition: SenderDefinition }
  | { type: 'SenderDeleted'; provider: string };

export const senderEvents: EventDefinitions<SenderEvent> = {
  SenderDefined: {
    evolve: ({ provider, definition }) => ({ kind: 'sender', id: provider, entity: { name: provider, ...definition } }),
    audit: ({ provider }) => ({ action: 'sender.define', name: provider }),
  },
  SenderDeleted: {
    evolve: ({ provider }) => ({ kind: 'sender', id: provider, entity: null }),
    audit: ({ provider }) => ({ action: 'sender.delete', name: provider }),
  },
};

/** A source's rules that depend on its workspace's own senders. */
export function ownSenderRefusal(
  workspace: WorkspaceConfiguration,
  { broker, connector, keep_headers }: Pick<NewConnection, 'broker' | 'connector' | 'keep_headers'>,
): Refusal | undefined {
  if (broker || !isCustom(connector)) return undefined;
  const profile = workspace.senders.get(connector);
  const problem = profile
    ? keepHeadersProblem(keep_headers ?? [], [profile])
    : 'connector is not a sender of this workspace; define it first';
  return problem ? refuse('invalid', problem) : undefined;
}

function sourcesOf(workspace: WorkspaceConfiguration, provider: string): ConnectionEntity[] {
  return [...workspace.connections.values()].filter(({ broker, connector }) => !broker && connector === provider);
}

function signerConflict(workspace: WorkspaceConfiguration, provider: string): Refusal | undefined {
  const routine = [...workspace.routines.values()].find(({ target }) => signAsOf(target) === provider);
  return routine && refuse('conflict', `the routine "${routine.name}" signs as this sender; change its sign_as first`);
}

/** Why a source could not work with its sender's new profile. */
function sourceConflict(
  workspace: WorkspaceConfiguration,
  source: ConnectionEntity,
  profile: Profile,
): string | undefined {
  const { connection_id, name, keep_headers } = source;
  if (profile.signsUrl && workspace.subscriptionsOf(connection_id).some((each) => !each.notification_url)) {
    return `verify: signed has {url}, and the source "${name}" was made without its public URL; define another sender`;
  }
  const kept = keepHeadersProblem(keep_headers, [profile]);
  if (kept) return `verify: header is kept by the source "${name}" (${kept}); change that first`;
  for (const routine of workspace.routines.values()) {
    if (routine.trigger.type !== 'subscription' || routine.trigger.connection_id !== connection_id) continue;
    const header = unkeptHeader(workspace, routine, { profile });
    if (header) return `the routine "${routine.name}" filters on ${header}; add it to the source's keep_headers first`;
  }
  return undefined;
}

export function putSender(
  workspace: WorkspaceConfiguration,
  provider: string,
  definition: SenderDefinition,
): Decision<Effect<SenderEvent>> {
  const problem = senderNameProblem(provider) ?? senderProblem(definition);
  if (problem) return refuse('invalid', problem);
  const stored = workspace.senders.get(provider);
  if (isDeepStrictEqual(stored?.definition, definition)) return accept({ events: [] });
  if (!stored && workspace.senders.size >= MAX_SENDERS) {
    return refuse('conflict', `a workspace has ${MAX_SENDERS} senders of its own at most`);
  }
  const profile = compileSender(provider, definition);
  for (const source of sourcesOf(workspace, provider)) {
    const conflict = sourceConflict(workspace, source, profile);
    if (conflict) return refuse('conflict', conflict);
  }
  const unsigned = definition.verify.type === 'hmac' ? undefined : signerConflict(workspace, provider);
  return unsigned ?? accept({ events: [{ type: 'SenderDefined', provider, definition }] });
}

export function deleteSender(workspace: WorkspaceConfiguration, provider: string): Decision<Effect<SenderEvent>> {
  if (!workspace.senders.has(provider)) return refuse('not_found', 'sender not found');
  const [source] = sourcesOf(workspace, provider);
  if (source) return refuse('conflict', `the source "${source.name}" uses this sender; delete the source first`);
  return signerConflict(workspace, provider) ?? accept({ events: [{ type: 'SenderDeleted', provider }] });
}
