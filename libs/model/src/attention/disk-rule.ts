import { forEach, hourOf, type Rule, type Subject } from './rule.js';

const MIB = 2 ** 20;

/** PostgreSQL's log and the broker's streams can grow by about this much without anything new being kept. */
const LOW_BYTES = 4096 * MIB;
const LOW_SHARE = 0.2;

const DISK: Subject = { subject: 'disk', name: 'Disk', connection_id: null, subscription_id: null, routine_id: null };

/** Every workspace is told, since all share the disk. A small disk is low only once most of it is in use. */
export const diskLow: Rule = {
  find: forEach(
    (_workspace, { disks }) => [[DISK, disks ?? []]],
    (disks, { nowMs }) => {
      const low = disks.find(({ freeBytes, totalBytes }) => freeBytes < Math.min(LOW_BYTES, LOW_SHARE * totalBytes));
      if (!low) return undefined;
      const detail = `The data folder's disk has ${Math.floor(low.freeBytes / MIB)} MiB free. Events are refused once it is full.`;
      const advice = 'Free some space or enlarge the disk. A lower HOOKWELL_RETENTION_DAYS stops the growth.';
      const data = { free_bytes: low.freeBytes, total_bytes: low.totalBytes };
      return {
        listing: { severity: 'warning', detail, advice },
        alerts: [{ window: hourOf(nowMs), text: `${detail} ${advice}`, data }],
      };
    },
  ),
  page: () => ({ to: '/' }),
};
