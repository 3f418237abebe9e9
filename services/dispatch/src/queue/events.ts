import { Injectable } from '@nestjs/common';
import { Bodies, type StoredBody } from '#libs/bodies';
import { evidenceOf } from '#libs/messages';
import { compilePointer, eventData, type Evidence, type JsonValue, placeOfRun, readPointer } from '#libs/model';
import { readStoredBody } from '#libs/signatures';
import { type Grouping, keyOf } from './rules.js';

export interface RunEvent {
  evidence: Evidence;
  stored: StoredBody;
}

/** The value that filters and `order_by` point into. */
export function dataOf(evidence: Evidence, { body, contentType }: StoredBody): JsonValue | undefined {
  return eventData(evidence, readStoredBody(evidence.signature_profile, body, contentType));
}

type Runs = readonly { run_id: string }[];

/** Reads runs' events from the body store. */
@Injectable()
export class RunEvents {
  constructor(private readonly bodies: Bodies) {}

  /** In the order asked. Undefined where the body has gone. */
  async read(workspaceId: string, runs: Runs): Promise<(RunEvent | undefined)[]> {
    const wanted = runs.map(({ run_id }) => ({ workspaceId, evidenceId: placeOfRun(run_id).evidenceId }));
    const bodies = await this.bodies.read(wanted);
    return bodies.map((stored, index) =>
      stored ? { stored, evidence: evidenceOf(stored.fact, wanted[index]!.evidenceId) } : undefined,
    );
  }

  /** Each run's key in this grouping, by run id. */
  async keys(workspaceId: string, runs: Runs, grouping: Grouping): Promise<Map<string, string>> {
    const events = grouping.pointer === null ? [] : await this.read(workspaceId, runs);
    const steps = compilePointer(grouping.pointer ?? '') ?? [];
    return new Map(
      runs.map(({ run_id }, index) => {
        const event = events[index];
        return [run_id, keyOf(grouping, run_id, event && readPointer(dataOf(event.evidence, event.stored), steps))];
      }),
    );
  }
}
