import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { TestEvent } from '#libs/api';
import { type RoutineEntity, Snapshot, type WorkspaceConfiguration } from '#libs/config';
import { OnRequest } from '#libs/jetstream';
import { accept, type Decision, refuse, TEST_ROUTINE, type TestRequest } from '#libs/model';
import { type Delivery, Door, type Visitor } from '../admission/door.js';
import { Inlets } from '../subscriptions/inlets.js';
import { visitorOf } from './judge.js';
import { RoutineKeys } from './keys.js';
import { SAVED, UNREADABLE } from './route.js';
import { ownTestEvent, vendorTestEvent } from './test-events.js';

@Controller()
export class TestEventController {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly keys: RoutineKeys,
    private readonly inlets: Inlets,
    private readonly door: Door,
  ) {}

  @OnRequest(TEST_ROUTINE)
  async test(@Payload() { workspace_id, routine_id }: TestRequest): Promise<Decision<TestEvent>> {
    const configuration = await this.snapshot.soon();
    if (!configuration) return refuse('unavailable', 'the gateway cannot read its configuration');
    const workspace = configuration.workspaces.get(workspace_id);
    const routine = workspace?.routines.get(routine_id);
    if (!workspace || !routine) return refuse('not_found', 'routine not found');
    if (!routine.accepted) return refuse('conflict', 'the routine is only proposed; accept it first');

    const visitor = visitorOf(workspace.id, routine, 'test');
    const made = await this.make(visitor, workspace, routine);
    if (!made.ok) return made;
    const result = await this.door.admit(visitor, [made.value], SAVED);
    if (result.status !== SAVED.status) {
      const { detail } = JSON.parse(result.body!) as { detail: string };
      return refuse(result.status === 413 ? 'too_large' : 'unavailable', detail);
    }
    const { delivery_id, event_type } = made.value.fact;
    return accept({ delivery_id, event_type, result: routine.active ? 'started' : 'ignored' });
  }

  private async make(
    visitor: Visitor,
    workspace: WorkspaceConfiguration,
    routine: RoutineEntity,
  ): Promise<Decision<Delivery>> {
    const { trigger } = routine;
    if (trigger.type === 'subscription') {
      const inlet = this.inlets.find(workspace, trigger.connection_id, trigger.subscription_id);
      if (!inlet) return refuse('conflict', "the routine's subscription no longer exists");
      return vendorTestEvent({ ...visitor, source: inlet.source }, routine, inlet, Date.now());
    }
    const key = await this.keys.of(workspace.id, routine);
    if (key || trigger.type !== 'webhook') return ownTestEvent(visitor, routine, key, Date.now());
    return routine.secret_ref === null
      ? refuse('conflict', 'the routine has no secret yet; make one first')
      : refuse('unavailable', UNREADABLE.detail);
  }
}
