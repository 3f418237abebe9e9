import type { PublicProfile, SenderDefinition } from '#libs/vendors';
import type { SenderDocument } from '../documents/sender.js';
import type { VersionSeenOrNew } from '../documents/version.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

/** A workspace's own sender: its definition as it was given, and the profile that it compiles to. */
export interface Sender extends PublicProfile, SenderDefinition {
  /** Changes whenever it does. Give it as `?version=` with a change, to undo nobody else's. */
  version: string;
}

export interface InSender extends InWorkspace {
  /** `custom_` and a name. */
  provider: string;
}

export interface SenderOperations {
  listSenders: { params: InWorkspace; answer: { profiles: Sender[] } };
  readSender: { params: InSender; answer: Sender };
  putSender: { params: InSender; query: VersionSeenOrNew; body: SenderDocument; answer: Sender };
  deleteSender: { params: InSender; answer: { profiles: Sender[] } };
}

const SENDER = `${WORKSPACE}/profiles/:provider`;

export const senderRoutes = {
  listSenders: {
    method: 'GET',
    path: `${WORKSPACE}/profiles`,
    access: 'workspace.read',
    summary: "List the workspace's own senders",
  },
  readSender: { method: 'GET', path: SENDER, access: 'workspace.read', summary: 'Read a sender of your own' },
  putSender: {
    method: 'PUT',
    path: SENDER,
    access: 'connection.manage',
    summary: 'Define a sender of your own, or replace its definition for all its sources',
  },
  deleteSender: {
    method: 'DELETE',
    path: SENDER,
    access: 'connection.manage',
    summary: 'Delete a sender that no source uses',
  },
} as const satisfies RoutesOf<SenderOperations>;
