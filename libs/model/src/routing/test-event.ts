/** Ingest answers a `TestRequest` here with a `Decision<TestEvent>`. */
export const TEST_ROUTINE = 'hookwell.routines.test';

export interface TestRequest {
  workspace_id: string;
  routine_id: string;
}
