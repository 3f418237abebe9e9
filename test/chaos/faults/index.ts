import type { Fault } from '../trial.js';
import { backlogFaults } from './backlogs.js';
import { brokerFaults } from './broker.js';
import { clockFaults } from './clock.js';
import { clusterFaults } from './cluster.js';
import { databaseFaults } from './database.js';
import { entryFaults } from './entries.js';
import { overloadFaults } from './overload.js';
import { serviceFaults } from './services.js';
import { supervisedFaults } from './supervised.js';

export const FAULTS: Record<string, Fault> = {
  none: { summary: 'no fault: what the measure of recovery itself takes', strike: (trial) => trial.moment() },
  ...serviceFaults,
  ...brokerFaults,
  ...entryFaults,
  ...databaseFaults,
  ...backlogFaults,
  ...supervisedFaults,
  ...clockFaults,
  ...overloadFaults,
  ...clusterFaults,
};

/** What CI runs. */
export const SHORT_FORM = ['bad-entries', 'postgres-down', 'lost-tail', 'wiped-broker'];
