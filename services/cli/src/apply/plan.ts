import { type BatchWrite, type HeldCount, type Info, orphansOf } from '#libs/api';
import { orphansInWords } from '#libs/client';
import { signAsOf } from '#libs/targets';
import { isMadeByListen } from '../runs/listen-owner.js';
import type { Present } from './export.js';
import { planRoutine, sourceOf } from './routine-steps.js';
import { planSender, senderDeletion } from './sender-steps.js';
import { keepFilteredHeaders, type Known, planSource } from './source-steps.js';
import { type Change, pairUp, type Step } from './steps.js';
import type { Wanted } from './wanted.js';
import type { YamlFile } from './yaml-file.js';

export interface PlanOptions {
  prune?: boolean;
  resendSecrets?: boolean;
  resendHeaders?: boolean;
  /** What the workspace's sources hold, to say so of one that is pruned. */
  held?: HeldCount[];
}

export interface Plan {
  steps: Step[];
  /** What the workspace has and the file does not, and that stays. */
  unlisted: Pick<Change, 'kind' | 'name' | 'id'>[];
  /** The routines that stay paused or held because the file does not say otherwise. */
  stopped: { name: string; field: 'active' | 'hold' }[];
}

function deletion(kind: Change['kind'], id: string, name: string, leaves?: string): Step {
  const loses = kind === 'routine' ? 'its receipts and runs' : 'its URL and keys';
  const write: BatchWrite =
    kind === 'routine'
      ? { operation: 'deleteRoutine', routine_id: id }
      : { operation: 'deleteConnection', connection_id: id };
  return { change: { action: 'delete', kind, name, id, loses, leaves }, prepare: () => ({ writes: [write] }) };
}

/** Every step that makes the workspace match the file. It changes nothing, and fails before any step if one is wrong. */
export function planOf(file: YamlFile, wanted: Wanted, present: Present, info: Info, options: PlanOptions): Plan {
  const { sources: listed = [], routines: entries = [] } = wanted;
  const sources = pairUp(file, listed, present.sources, ({ connection_id, name }) => ({ id: connection_id, name }));
  const routines = pairUp(file, entries, present.routines, ({ routine_id, name }) => ({ id: routine_id, name }));

  const resendSecrets = options.resendSecrets ?? options.resendHeaders ?? false;
  const planned = listed.map((entry) => {
    const { source, firstStep } = keepFilteredHeaders(entry, sources.pairs.get(entry), present.routines);
    return { firstStep, ...planSource(file, info, entry, source, resendSecrets) };
  });
  const others = sources.unpaired.map(({ name, connection_id, subscriptions }): Known => ({
    name,
    ids: [connection_id],
    connectionId: connection_id,
    subscriptionIds: subscriptions.map(({ subscription_id }) => subscription_id),
  }));
  const context = {
    file,
    sources: [...planned.map(({ known }) => known), ...others],
    resendSecrets,
  };
  const steps = [
    ...planned.map(({ firstStep }) => firstStep),
    ...(wanted.senders ?? []).map(({ path, name, profile }) =>
      planSender(
        path,
        profile,
        present.senders.find(({ provider }) => provider === name),
      ),
    ),
    ...planned.map(({ step }) => step),
    ...entries.map((entry) => planRoutine(context, entry, routines.pairs.get(entry))),
  ].filter((step) => step !== undefined);

  // The routines that `listen` has made belong to people's machines, and not to the file.
  const unpaired = routines.unpaired.filter((routine) => !isMadeByListen(routine));
  // A source is spared as long as a routine that stays listens to it.
  const staying = wanted.routines ? [] : unpaired;
  const used = new Set([
    ...entries.map((entry) => sourceOf(context, entry)?.connectionId),
    ...staying.map(({ trigger }) => trigger.type === 'subscription' && trigger.connection_id),
  ]);
  const deletions = [
    ...(wanted.routines ? unpaired : []).map(({ routine_id, name }) => deletion('routine', routine_id, name)),
    ...(wanted.sources ? sources.unpaired : [])
      .filter(({ connection_id }) => !used.has(connection_id))
      .map(({ connection_id, name }) =>
        deletion(
          'source',
          connection_id,
          name,
          orphansInWords(orphansOf({ connection_id }, [], options.held ?? [])) || undefined,
        ),
      ),
  ];
  // Likewise a sender, as long as a source or a routine that stays has it.
  const deleted = new Set(deletions.map(({ change }) => change.id));
  const spared = new Set([
    ...[...entries.map(({ document }) => document), ...staying].map(({ target }) => target && signAsOf(target)),
    ...[...(wanted.senders ?? []), ...listed].map(({ profile }) => profile.provider),
    ...present.sources.filter(({ connection_id }) => !deleted.has(connection_id)).map(({ connector }) => connector),
  ]);
  if (wanted.senders)
    deletions.push(...present.senders.filter(({ provider }) => !spared.has(provider)).map(senderDeletion));
  const lastSteps = planned.flatMap(({ lastStep }) => lastStep ?? []);
  const stopped = [...routines.pairs].flatMap(([{ name, document }, { active, hold, source_deleted }]) => [
    ...(!active && !source_deleted && document.active === undefined ? [{ name, field: 'active' as const }] : []),
    ...(hold && document.hold === undefined ? [{ name, field: 'hold' as const }] : []),
  ]);
  if (options.prune) return { steps: [...steps, ...deletions, ...lastSteps], unlisted: [], stopped };
  return {
    steps: [...steps, ...lastSteps],
    unlisted: deletions.map(({ change: { kind, name, id } }) => ({ kind, name, id })),
    stopped,
  };
}
