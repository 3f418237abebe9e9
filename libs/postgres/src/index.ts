export { compressQuickly } from './compression.js';
export { Database, lines, type Sql } from './database.js';
export { openDatabase, type Schema } from './open.js';
export { Outbox, outboxTable } from './outbox.js';
export { databaseProvider } from './provider.js';
export { EXPIRED_RUN_GRACE_MS, inSteps, sweepEvery } from './sweep.js';
export { createUptimeTable, Uptime, uptimeProvider } from './uptime.js';
export { CLOCK_TOLERANCE_MS } from './uptime-spans.js';
