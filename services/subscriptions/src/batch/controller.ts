import { setImmediate } from 'node:timers/promises';
import { Controller, Req } from '@nestjs/common';
import { type Answer, type BatchResult, type BatchWrite, ROUTES } from '#libs/api';
import { definitionOf } from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { newId, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { type ApiRequest, type Member, Operation, orRefuse, readJson, Refused, Who } from '#libs/rest';
import { connectionChange, connectionCreation } from '../connections/commands.js';
import { deleteConnection } from '../connections/rules.js';
import { type Prepare, RoutinePreparation } from '../routines/preparation.js';
import { changeRoutine, createRoutine, deleteRoutine, onRoutine } from '../routines/rules.js';
import type { NewSecrets } from '../routines/secrets.js';
import { RoutineViews } from '../routines/views.js';
import { deleteSender, putSender } from '../senders/rules.js';
import { Commands } from '../store/commands.js';
import type { Decide } from '../store/event-store.js';
import { putSubscription } from '../webhooks/rules.js';
import { vaguely } from '../webhooks/vague-refusals.js';
import { readBatch, readWrite } from './read.js';
import { allOrNone, dryRun, refusalAt } from './rules.js';

const WRITES_PER_TURN = 100;

interface Command {
  decide: Decide;
  /** The connection or routine that it is about. */
  id?: string;
  /** Only for a routine. */
  newSecrets?: NewSecrets;
}

/** What the writes of one batch share. */
interface Scope {
  prepare: Prepare;
  /** The ids of the new connections, by `ref`. */
  refs: Map<string, string>;
  /** Unused ids in rising order, so that lists show what a batch made in the order of its writes. */
  ids: Record<'conn' | 'rtn', Iterator<string, undefined>>;
  maxRoutines: number;
  /** The ids of the routines that the batch deletes. */
  leaving: ReadonlySet<string>;
}

/** Puts the id of a new connection where a write has its `ref`. */
function resolveRefs(write: BatchWrite, refs: Scope['refs']): void {
  const idOf = (text: string): string => refs.get(text) ?? text;
  if (write.operation === 'putSubscription' && write.body.notification_url) {
    const ref = write.connection_id;
    write.body.notification_url = write.body.notification_url.replace(`/${ref}/`, () => `/${idOf(ref)}/`);
  }
  if ('connection_id' in write) write.connection_id = idOf(write.connection_id);
  if (write.operation !== 'createRoutine' && write.operation !== 'changeRoutine') return;
  const { trigger } = write.body;
  if (trigger?.type === 'subscription') trigger.connection_id = idOf(trigger.connection_id);
}

/** Runs a step for each write, and adds the write's place to a refusal. Other requests are served meanwhile. */
async function mapWrites<Item, Result>(
  items: Item[],
  step: (item: Item) => Promise<Result> | Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, item] of items.entries()) {
    if ((index + 1) % WRITES_PER_TURN === 0) await setImmediate();
    try {
      results.push(await step(item));
    } catch (error) {
      throw error instanceof Refused ? new Refused(refusalAt(index, error.refusal)) : error;
    }
  }
  return results;
}

/** Many writes for the price of one commit and one wait until every service obeys them. */
@Controller()
export class BatchController {
  constructor(
    private readonly commands: Commands,
    private readonly preparation: RoutinePreparation,
    private readonly views: RoutineViews,
    private readonly context: ServiceContext,
  ) {}

  @Operation('writeBatch')
  async write(@Who() who: Member, @Req() request: ApiRequest): Promise<Answer<'writeBatch'>> {
    const batch = orRefuse(readBatch(orRefuse(await readJson(request, ROUTES.writeBatch.maxBodyBytes!))));
    const writes = await mapWrites(batch.writes, (json) => orRefuse(readWrite(json, who.actor.role)));
    const scope = this.scopeOf(who, writes);
    const commands = await mapWrites(writes, (write) => this.commandOf(write, scope));
    const decide = allOrNone(commands.map((command) => command.decide));
    const after = orRefuse(await this.commands.run(who, batch.dry_run ? dryRun(decide) : decide));
    return { results: batch.dry_run ? [] : commands.map((command) => this.resultOf(after, command)) };
  }

  private scopeOf(who: Member, writes: BatchWrite[]): Scope {
    const idsFor = (operation: BatchWrite['operation'], prefix: 'conn' | 'rtn'): Iterator<string, undefined> =>
      writes
        .flatMap((write) => (write.operation === operation ? newId(prefix) : []))
        .sort()
        .values();
    // The limit is on what the batch leaves, so a routine can be made before the one that it replaces is deleted.
    const leaving = new Set(writes.flatMap((write) => (write.operation === 'deleteRoutine' ? write.routine_id : [])));
    return {
      prepare: this.preparation.of(who),
      refs: new Map(),
      ids: { conn: idsFor('createConnection', 'conn'), rtn: idsFor('createRoutine', 'rtn') },
      maxRoutines: this.context.settings.maxRoutines,
      leaving,
    };
  }

  private async commandOf(write: BatchWrite, { prepare, refs, ids, maxRoutines, leaving }: Scope): Promise<Command> {
    const { settings } = this.context;
    resolveRefs(write, refs);
    switch (write.operation) {
      case 'putSender':
        return { decide: (workspace) => putSender(workspace, write.provider, definitionOf(write.body)) };
      case 'deleteSender':
        return { decide: (workspace) => deleteSender(workspace, write.provider) };
      case 'createConnection': {
        const id = ids.conn.next().value!;
        if (write.ref && refs.has(write.ref)) throw new Refused(refuse('invalid', 'ref: an earlier write has it'));
        if (write.ref) refs.set(write.ref, id);
        return { id, decide: connectionCreation(id, write.body, settings) };
      }
      case 'changeConnection':
        return { id: write.connection_id, decide: connectionChange(write.connection_id, write.body, settings) };
      case 'deleteConnection':
        return { decide: (workspace) => deleteConnection(workspace, write.connection_id) };
      case 'putSubscription': {
        const { connection_id, body } = write;
        const path = { connection_id, subscription_id: body.subscription_id };
        return {
          id: connection_id,
          decide: (workspace) => vaguely(putSubscription(workspace, path, body, Date.now())),
        };
      }
      case 'createRoutine': {
        const { newSecrets } = await prepare(write.body);
        const command = { newSecrets, routineId: ids.rtn.next().value!, given: write.body, maxRoutines, leaving };
        const decide: Decide = (workspace, nowMs) => createRoutine(workspace, { ...command, nowMs });
        return { id: command.routineId, newSecrets, decide };
      }
      case 'changeRoutine': {
        const { newSecrets } = await prepare(write.body);
        const decide = onRoutine(write.routine_id, (stored, nowMs, workspace) =>
          changeRoutine(workspace, stored, { newSecrets, given: write.body, nowMs }),
        );
        return { id: write.routine_id, newSecrets, decide };
      }
      case 'deleteRoutine':
        return { decide: onRoutine(write.routine_id, deleteRoutine) };
    }
  }

  private resultOf(workspace: WorkspaceConfiguration, { id, newSecrets }: Command): BatchResult {
    if (!id || !newSecrets || !workspace.routines.has(id)) return { id };
    const { url, secret, target_secret } = this.views.one(workspace, id, newSecrets);
    return { id, url, secret, target_secret };
  }
}
