/** Ingest answers a `TestRequest` here with a `Decision<TestEvent>`. */
export const TEST_ROUTINE = 'hookwell.routines.test';

export interface TestRequest {
  workspace_id: string;
  routine_id: string;
  /** The event as JSON text, in place of one that is made from the filters. */
  body?: string | null | undefined;
}

/** The detail of the 409 by which a client knows to ask its user for a body. */
export const NEEDS_BODY =
  'no event could be made that has this type and passes these filters; give a body that does, as "body" or with --file';
