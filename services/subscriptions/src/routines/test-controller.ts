import { Controller, Param } from '@nestjs/common';
import type { TestEvent } from '#libs/api';
import { TestEventRequest } from '#libs/api/documents';
import { JetStreamClient } from '#libs/jetstream';
import { type Decision, refuse, TEST_ROUTINE, type TestRequest } from '#libs/model';
import { Document, found, type Member, Operation, orRefuse, Who } from '#libs/rest';

/** Only the data plane can open a routine's secret, so ingest makes the event. */
@Controller()
export class RoutineTestController {
  constructor(private readonly client: JetStreamClient) {}

  @Operation('testRoutine')
  async test(
    @Who() { workspace }: Member,
    @Param('routine_id') routineId: string,
    @Document(TestEventRequest, { optional: true }) { body }: TestEventRequest,
  ): Promise<TestEvent> {
    found(workspace.routines.get(routineId), 'routine');
    const request: TestRequest = { workspace_id: workspace.id, routine_id: routineId, body };
    const silent = refuse('unavailable', 'the gateway did not answer; check that the ingest service runs');
    return orRefuse(await this.client.ask<Decision<TestEvent>>(TEST_ROUTINE, request).catch(() => silent));
  }
}
