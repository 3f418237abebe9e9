import { forEach, type Rule, type Subject } from './rule.js';

const GATEWAY: Subject = {
  subject: 'gateway',
  name: 'Gateway',
  connection_id: null,
  subscription_id: null,
  routine_id: null,
};

export const gatewayDown: Rule = {
  find: forEach(
    (_workspace, facts) => (facts.gatewayDown ? [[GATEWAY, null]] : []),
    () => ({
      listing: {
        severity: 'problem',
        detail: 'No gateway answers, so senders cannot deliver.',
        advice: 'Check that the service ingest is running, and read its log.',
      },
    }),
  ),
  page: () => ({ to: '/' }),
};
