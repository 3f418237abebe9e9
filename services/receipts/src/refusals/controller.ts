import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { In } from 'typeorm';
import type { Answer, RefusalSample } from '#libs/api';
import { RefusalQuery } from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { OnEvent } from '#libs/jetstream';
import { type RefusalReport, REFUSALS_SUBJECT } from '#libs/messages';
import { Database } from '#libs/postgres';
import { Filters, type Member, Operation, Who } from '#libs/rest';
import { countRefusals } from '../overview/counts.js';
import { RefusalRow } from './refusal.entity.js';
import { addRefusals, SAMPLES_LISTED, type Searched, searchRefusals } from './store.js';

const MAX_LISTED = 1000;

/** Reports that arrive while this many wait for the database are dropped: they are telemetry. */
const MAX_WRITING = 4;

function sourceKeysOf(workspace: WorkspaceConfiguration, { connection_id, routine_id }: RefusalQuery): string[] {
  const subscriptions = [...workspace.subscriptions]
    .filter(([, each]) => !routine_id && each.connection_id === (connection_id ?? each.connection_id))
    .map(([key]) => key);
  const routines = [...workspace.routines.keys()].filter((id) => !connection_id && id === (routine_id ?? id));
  return [...subscriptions, ...routines];
}

/** The answer to a search: its counts and samples are those of the matching requests. */
function foundIn(rows: RefusalRow[], searches: Searched[]): Answer<'listRefusals'> {
  const byKey = new Map(searches.map((each) => [`${each.source_key} ${each.cause}`, each]));
  let unsearched = 0;
  const refusals = rows.flatMap(({ source_key, source, cause, count }) => {
    const { searched = 0, matches = [] } = byKey.get(`${source_key} ${cause}`) ?? {};
    unsearched += Math.max(0, count - searched);
    if (!matches[0]) return [];
    const samples = matches.slice(0, SAMPLES_LISTED);
    return [{ ...source, cause, count: matches.length, last_at: matches[0].occurred_at, samples }];
  });
  return { refusals, unsearched };
}

@Controller()
export class RefusalsController {
  private writing = 0;

  constructor(private readonly database: Database) {}

  @OnEvent(REFUSALS_SUBJECT, 'one')
  async add(@Payload() { counts }: RefusalReport): Promise<void> {
    if (this.writing >= MAX_WRITING) return;
    this.writing++;
    try {
      await addRefusals(this.database, counts);
      await countRefusals(this.database, counts);
    } finally {
      this.writing--;
    }
  }

  @Operation('listRefusals')
  async list(
    @Who() { workspace }: Member,
    @Filters(RefusalQuery) query: RefusalQuery,
  ): Promise<Answer<'listRefusals'>> {
    const keys = sourceKeysOf(workspace, query);
    const rows = await this.database.orm.getRepository(RefusalRow).find({
      where: { workspace_id: workspace.id, source_key: In(keys) },
      order: { last_at: 'DESC' },
      take: MAX_LISTED,
    });
    if (query.delivery_id)
      return foundIn(rows, await searchRefusals(this.database, workspace.id, keys, query.delivery_id));
    const refusals = rows.map(({ source, cause, count, last_at, samples }) => ({
      ...source,
      cause,
      count,
      last_at: last_at.toISOString(),
      samples: samples.map((sample) => JSON.parse(sample) as RefusalSample),
    }));
    return { refusals };
  }
}
