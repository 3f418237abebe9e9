import type { Setting } from './kind.js';

/** About three days in all. */
export const DEFAULT_RETRY_DELAYS_S = [
  5, 15, 60, 300, 900, 1800, 3600, 7200, 14_400, 28_800, 28_800, 43_200, 43_200, 43_200, 43_200,
];

export const RETRY_DELAYS: Setting = {
  input: { type: 'numbers', min: 0, max: 604_800 },
  title: 'Seconds before each retry',
  help: 'The wait before each retry, such as 5,60,600. With "none", a run has one attempt.',
  flag: '--retry-delays <seconds>',
};
