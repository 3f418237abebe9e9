import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Problem } from './notice.js';

interface LoadedProps<Value> {
  query: UseQueryResult<Value>;
  children: (value: Value) => ReactNode;
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="progressbar" aria-label="Loading">
      Loading…
    </div>
  );
}

/** When reading again fails, the last answer stays, under the error. */
export function Loaded<Value>({ query: { data, error }, children }: LoadedProps<Value>): ReactNode {
  return (
    <>
      <Problem error={error} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
