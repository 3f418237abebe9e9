import { BodyKeyRow } from '#libs/bodies';
import type { Schema } from '#libs/postgres';
import { DeadLetterRow } from './admission/dead-letter.entity.js';
import { CutRow } from './ledger/cut.entity.js';
import { CreateLedger1798848000000 } from './migrations/1798848000000-create-ledger.js';
import { TrackSubscribers1798988879000 } from './migrations/1798988879000-track-subscribers.js';
import { OrderHolds1798988928000 } from './migrations/1798988928000-order-holds.js';
import { CountUptime1798990758000 } from './migrations/1798990758000-count-uptime.js';
import { EraseFromStream1798991900000 } from './migrations/1798991900000-erase-from-stream.js';
import { CompressFrames1799024500000 } from './migrations/1799024500000-compress-frames.js';

export const schema: Schema = {
  name: 'evidence',
  migrations: [
    CreateLedger1798848000000,
    TrackSubscribers1798988879000,
    OrderHolds1798988928000,
    CountUptime1798990758000,
    EraseFromStream1798991900000,
    CompressFrames1799024500000,
  ],
  entities: [BodyKeyRow, CutRow, DeadLetterRow],
};
