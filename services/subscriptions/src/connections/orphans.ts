import { Injectable } from '@nestjs/common';
import { type HeldCount, type Orphans, orphansOf, type SourceScope } from '#libs/api';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { JetStreamClient } from '#libs/jetstream';
import { HELD_COUNT } from '#libs/messages';

/** Says, in the answer to a deletion, which routines the source fed and how many deliveries it holds. */
@Injectable()
export class OrphanReport {
  constructor(private readonly evidence: JetStreamClient) {}

  async of(workspace: WorkspaceConfiguration, deleted: SourceScope): Promise<Orphans> {
    // The deletion is stored, so it must not seem to have failed because evidence is down.
    const holds = await this.evidence.askAny<HeldCount[]>(HELD_COUNT, { workspace_id: workspace.id }).catch(() => []);
    return orphansOf(deleted, sortedBy('routine_id', workspace.routines.values()), holds);
  }
}
