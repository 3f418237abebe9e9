export { Broker, type Message } from './broker.js';
export { Bucket, WATCH_LEASE_MS } from './bucket.js';
export { storeChunked, workThroughChunked } from './chunked-queue.js';
export { Overtaking } from './overtaking.js';
export { JetStreamClient } from './client.js';
export { decodeJson } from './codec.js';
export { soonToExpire } from './aging.js';
export { rewindConsumers, scan } from './consumers.js';
export {
  deleteDurable,
  type Durable,
  type DurableState,
  durableState,
  durableStates,
  ensureDurables,
  setFilter,
  wakeDurable,
} from './durables.js';
export { encodeAttribute } from './headers.js';
export { OnEvent, OnQueue, OnRequest, OnTail } from './patterns.js';
export { JetStreamServer, RethrowFilter } from './server.js';
export {
  type OutgoingMessage,
  type StoredMessage,
  Stream,
  StreamFullError,
  type StreamSpec,
  type StreamState,
} from './stream.js';
