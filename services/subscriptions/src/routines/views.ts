import { Injectable } from '@nestjs/common';
import { type Answer, type Proposal, type Routine, routineUrl, type RoutineWithSecrets } from '#libs/api';
import { type RoutineEntity, sortedBy, type StoredProposal, type WorkspaceConfiguration } from '#libs/config';
import { readFilters } from '#libs/model';
import { found } from '#libs/rest';
import { GatewayUrl } from '../relay/gateway-url.js';
import { versionOf } from '../store/versions.js';
import { lacksSource } from './saving.js';
import type { NewSecrets } from './secrets.js';

function showProposal({ changes: { filters, ...changes }, ...proposal }: StoredProposal): Proposal {
  return { ...proposal, changes: { ...changes, filters: filters && readFilters(filters) } };
}

/** Routines as the API shows them. */
@Injectable()
export class RoutineViews {
  constructor(private readonly gatewayUrl: GatewayUrl) {}

  list(workspace: WorkspaceConfiguration): Answer<'listRoutines'> {
    return {
      routines: sortedBy('routine_id', workspace.routines.values()).map((routine) => this.show(workspace, routine)),
    };
  }

  /** One routine, with the plaintext of any secret in `newSecrets` that it now uses. */
  one(workspace: WorkspaceConfiguration, routineId: string, newSecrets?: NewSecrets): RoutineWithSecrets {
    const routine = found(workspace.routines.get(routineId), 'routine');
    const used = ({ ref }: { ref: string }): boolean => routine.secret_refs?.includes(ref) ?? false;
    return {
      ...this.show(workspace, routine),
      secret: newSecrets && [newSecrets.secret].find(used)?.plain.reveal(),
      target_secret: newSecrets && Object.values(newSecrets.targetSecret).find(used)?.plain.reveal(),
    };
  }

  private urlOf({ route_id }: RoutineEntity): string | null {
    const base = this.gatewayUrl.current;
    return base && route_id && routineUrl(base, route_id);
  }

  private show(workspace: WorkspaceConfiguration, routine: RoutineEntity): Routine {
    const { routine_id, name, trigger, event_type, active, hold, instruction, owner, target } = routine;
    const { transform, concurrency, order_by, delay_s, debounce, accepted, proposal, created_at } = routine;
    // It is not paused, so its queued runs and those of released deliveries are still sent.
    const orphaned = lacksSource(workspace, trigger);
    return {
      routine_id,
      name,
      trigger,
      url: this.urlOf(routine),
      has_secret: routine.secret_ref !== null,
      event_type,
      filters: readFilters(routine.filters),
      active: active && !orphaned,
      source_deleted: orphaned || undefined,
      hold,
      instruction,
      owner,
      target,
      transform,
      concurrency,
      order_by,
      delay_s,
      debounce,
      accepted,
      proposal: proposal && showProposal(proposal),
      created_at,
      version: versionOf(routine),
    };
  }
}
