import { type AccessOperations, accessRoutes } from './access.js';
import { type BatchOperations, batchRoutes } from './batch.js';
import { type CatchUpOperations, catchUpRoutes } from './catch-up.js';
import { type ConnectionOperations, connectionRoutes } from './connections.js';
import { type ConsoleOperations, consoleRoutes } from './console.js';
import { type OverviewOperations, overviewRoutes } from './overview.js';
import { type HeldOperations, heldRoutes } from './held.js';
import { type MemberOperations, memberRoutes } from './members.js';
import { type ReceiptOperations, receiptRoutes } from './receipts.js';
import type { RoutesOf } from './route.js';
import { type RoutineOperations, routineRoutes } from './routines.js';
import { type RunOperations, runRoutes } from './runs.js';
import { type SenderOperations, senderRoutes } from './senders.js';
import { type SubscriberOperations, subscriberRoutes } from './subscribers.js';
import { type UpkeepOperations, upkeepRoutes } from './upkeep.js';

export interface Operations
  extends
    AccessOperations,
    BatchOperations,
    CatchUpOperations,
    ConnectionOperations,
    ConsoleOperations,
    MemberOperations,
    OverviewOperations,
    RoutineOperations,
    ReceiptOperations,
    RunOperations,
    SenderOperations,
    SubscriberOperations,
    HeldOperations,
    UpkeepOperations {}

export type OperationName = keyof Operations;
export type Answer<Name extends OperationName> = Operations[Name]['answer'];

export const ROUTES: RoutesOf<Operations> = {
  ...accessRoutes,
  ...upkeepRoutes,
  ...heldRoutes,
  ...connectionRoutes,
  ...batchRoutes,
  ...catchUpRoutes,
  ...consoleRoutes,
  ...memberRoutes,
  ...overviewRoutes,
  ...routineRoutes,
  ...receiptRoutes,
  ...runRoutes,
  ...senderRoutes,
  ...subscriberRoutes,
};
