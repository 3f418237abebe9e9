export { diskSpace, hasRoom, serverDisks } from './disk.js';
export { createLogger, type Logger } from './logger.js';
export { bootstrap, runUntilStopped } from './process.js';
export { databaseRoles, SHARE_BODY_KEYS } from './accounts/database-roles.js';
export { formatNatsUser, inboxPrefixOf, natsLogin, type NatsUser, natsUsers } from './accounts/nats-users.js';
export { passwordFor, type Service, SERVICE_ACCOUNTS, SERVICES, withLogin } from './accounts/services.js';
export { SUBSCRIBER_STREAMS, subscriberUser } from './accounts/subscribers.js';
export { type ServerUrls, serviceUrls } from './accounts/urls.js';
export {
  addressProblem,
  isWithin,
  literalAddressOf,
  type Network,
  parseNetworks,
  targetUrlProblem,
} from './addresses/addresses.js';
export { resolveHost } from './addresses/resolve.js';
export { isLoopback, senderOf } from './addresses/senders.js';
export { Listener, type ListenerName } from './http/listener.js';
export { RateLimiter } from './http/rate-limiter.js';
export { detailReply, sendReply } from './http/replies.js';
export { abandonBody, readBody, RequestHandler } from './http/requests.js';
export { FairQuota } from './http/fair-quota.js';
export { SpooledBody, warnIfCannotSpool } from './http/spool.js';
export { matchInThread, matchQuickly } from './matching/threads.js';
export { METRICS } from './metrics/catalog.js';
export { drainProxy, openMetricsListener } from './metrics/listener.js';
export { type Counter, type Durations, type Family, Metrics } from './metrics/metrics.js';
export { monitorAll, type Monitored, monitorProcess, monitorService } from './metrics/monitored.js';
export { baseUrl } from './settings/formats.js';
export { readKeyFile } from './settings/key-file.js';
export {
  listenerUrl,
  ownEnvironment,
  readSettings,
  required,
  type Settings,
  settingsFor,
} from './settings/settings.js';
export { type Setting, SETTINGS } from './settings/table.js';
export { Lifetime } from './tasks/lifetime.js';
export { stopSignal, whenAborted } from './tasks/stop-signal.js';
export { abortAfter, nextBeatMs, pause, Wakeup, within } from './tasks/waiting.js';
