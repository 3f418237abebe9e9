import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { TestEvent } from '#libs/api';
import { type RoutineEntity, Snapshot, type WorkspaceConfiguration } from '#libs/config';
import { OnRequest } from '#libs/jetstream';
import type { Delivery } from '#libs/messages';
import { accept, type Decision, refuse, TEST_ROUTINE, type TestRequest, withinSteps } from '#libs/model';
import { Admitter, type Caller } from '../admission/admitter.js';
import { Endpoints } from '../subscriptions/endpoints.js';
import { callerOf } from './judge.js';
import { RoutineKeys } from './keys.js';
import { SAVED, UNREADABLE } from './route.js';
import { ownTestEvent, vendorTestEvent } from './test-events.js';

/** A test event is made and judged on the gateway's event loop, so its filters get about 0.2 s at worst. */
const MAX_STEPS = 20_000_000;
const TOO_COSTLY = refuse(
  'too_large',
  "the routine's filters would take too long on this test event; give a shorter body",
);

function bounded(make: () => Decision<Delivery>): Decision<Delivery> {
  return withinSteps(MAX_STEPS, make) ?? TOO_COSTLY;
}

@Controller()
export class TestEventController {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly keys: RoutineKeys,
    private readonly endpoints: Endpoints,
    private readonly admitter: Admitter,
  ) {}

  @OnRequest(TEST_ROUTINE)
  async test(@Payload() { workspace_id, routine_id, body }: TestRequest): Promise<Decision<TestEvent>> {
    const configuration = await this.snapshot.soon();
    if (!configuration) return refuse('unavailable', 'the gateway cannot read its configuration');
    const workspace = configuration.workspaces.get(workspace_id);
    const routine = workspace?.routines.get(routine_id);
    if (!workspace || !routine) return refuse('not_found', 'routine not found');
    if (!routine.accepted) return refuse('conflict', 'the routine is only proposed; accept it first');

    const caller = callerOf(workspace.id, routine, 'test');
    const made = await this.make(caller, workspace, routine, body ?? undefined);
    if (!made.ok) return made;
    const result = await this.admitter.admit(caller, [made.value], SAVED);
    if (result.status !== SAVED.status) {
      const { detail } = JSON.parse(result.body!) as { detail: string };
      return refuse(result.status === 413 ? 'too_large' : 'unavailable', detail);
    }
    const { delivery_id, event_type } = made.value.fact;
    return accept({ delivery_id, event_type, result: routine.active ? 'started' : 'ignored' });
  }

  private async make(
    caller: Caller,
    workspace: WorkspaceConfiguration,
    routine: RoutineEntity,
    body: string | undefined,
  ): Promise<Decision<Delivery>> {
    const { trigger } = routine;
    if (trigger.type === 'subscription') {
      const endpoint = this.endpoints.find(workspace, trigger.connection_id, trigger.subscription_id);
      if (!endpoint) return refuse('conflict', "the routine's subscription no longer exists");
      return bounded(() =>
        vendorTestEvent({ ...caller, source: endpoint.source }, routine, endpoint, body, Date.now()),
      );
    }
    const key = await this.keys.of(workspace.id, routine);
    if (key || trigger.type !== 'webhook') return bounded(() => ownTestEvent(caller, routine, key, body, Date.now()));
    return routine.secret_ref === null
      ? refuse('conflict', 'the routine has no secret yet; make one first')
      : refuse('unavailable', UNREADABLE.detail);
  }
}
