export {
  type Answered,
  decodeFrame,
  encodeFrame,
  type Forwarded,
  LEAVING,
  MAX_HEAD_BYTES,
  type Part,
  PART_BYTES,
  type Taken,
} from './frames.js';
export { ACCOUNT_HEADER, accountPath, LINK_PATH, MAX_BODY_HEADER, splitTarget } from './paths.js';
export { type Registration, RELAY_REPORT, RELAY_STATUS } from './registration.js';
export { Wire } from './wire.js';
