import { BodyKeyRow } from '#libs/bodies';
import type { Schema } from '#libs/postgres';
import { AlertRow } from './alerts/alert.entity.js';
import { CatchUpRow } from './catch-up/catch-up.entity.js';
import { CreateRuns1798848000000 } from './migrations/1798848000000-create-runs.js';
import { CreateAlerts1798988400001 } from './migrations/1798988400001-create-alerts.js';
import { RewindSchedules1798989093000 } from './migrations/1798989093000-rewind-schedules.js';
import { QueueHoldsUnfinishedRuns1798989181000 } from './migrations/1798989181000-queue-holds-unfinished-runs.js';
import { CountUptime1798990320000 } from './migrations/1798990320000-count-uptime.js';
import { NoteWhatIsSent1798991730000 } from './migrations/1798991730000-note-what-is-sent.js';
import { CreateAuditOutbox1798991897000 } from './migrations/1798991897000-create-audit-outbox.js';
import { EraseBodies1798992000000 } from './migrations/1798992000000-erase-bodies.js';
import { CreateCatchUps1798991834000 } from './migrations/1798991834000-create-catch-ups.js';
import { NoteBegunRequests1799024600000 } from './migrations/1799024600000-note-begun-requests.js';
import { CreateIdempotencyKeys1799025000000 } from './migrations/1799025000000-create-idempotency-keys.js';
import { ScheduleRow } from './schedules/schedule.entity.js';

export const schema: Schema = {
  name: 'dispatch',
  session: {
    // With a parameter in a LIMIT the server would plan each claim afresh, which takes longer than to run it.
    plan_cache_mode: 'force_generic_plan',
    // An index scan locks rows in the order of their ids, which keeps the queue free of deadlocks. A bitmap scan does not.
    enable_bitmapscan: 'off',
  },
  migrations: [
    CreateRuns1798848000000,
    CreateAlerts1798988400001,
    RewindSchedules1798989093000,
    QueueHoldsUnfinishedRuns1798989181000,
    CountUptime1798990320000,
    NoteWhatIsSent1798991730000,
    CreateAuditOutbox1798991897000,
    EraseBodies1798992000000,
    CreateCatchUps1798991834000,
    NoteBegunRequests1799024600000,
    CreateIdempotencyKeys1799025000000,
  ],
  entities: [BodyKeyRow, AlertRow, CatchUpRow, ScheduleRow],
};
