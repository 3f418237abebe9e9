import { isDeepStrictEqual } from 'node:util';
import type { Sender } from '#libs/api';
import type { CustomProfile } from '#libs/vendors';
import type { Step } from './steps.js';
import type { Path } from './yaml-file.js';

const FIELDS = ['verify', 'id', 'type', 'methods'] as const;

export function planSender(
  path: Path,
  { provider, definition }: CustomProfile,
  present: Sender | undefined,
): Step | undefined {
  const differing = FIELDS.filter((field) => !isDeepStrictEqual(present?.[field], definition[field]));
  if (differing.length === 0) return undefined;
  const fields =
    present && Object.fromEntries(differing.map((field) => [field, { from: present[field], to: definition[field] }]));
  return {
    path,
    change: { action: present ? 'update' : 'create', kind: 'sender', name: provider, fields },
    prepare: () => ({ writes: [{ operation: 'putSender', provider, body: definition }] }),
  };
}

export function senderDeletion({ provider }: Sender): Step {
  return {
    change: { action: 'delete', kind: 'sender', name: provider, loses: 'its definition' },
    prepare: () => ({ writes: [{ operation: 'deleteSender', provider }] }),
  };
}
