import type { Schema } from '#libs/postgres';
import { AlertRow } from './alerts/alert.entity.js';
import { CreateRuns1798848000000 } from './migrations/1798848000000-create-runs.js';
import { CreateAlerts1798988400001 } from './migrations/1798988400001-create-alerts.js';
import { RewindSchedules1798989093000 } from './migrations/1798989093000-rewind-schedules.js';
import { ScheduleRow } from './schedules/schedule.entity.js';

export const schema: Schema = {
  name: 'dispatch',
  // With a parameter in a LIMIT the server would plan each claim afresh, which takes longer than to run it.
  session: { plan_cache_mode: 'force_generic_plan' },
  migrations: [CreateRuns1798848000000, CreateAlerts1798988400001, RewindSchedules1798989093000],
  entities: [AlertRow, ScheduleRow],
};
