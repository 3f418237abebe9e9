import {
  keepPreviousData,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useMemo, useRef } from 'react';
import type { Answer, OperationName } from '#libs/api';
import type { ApiClient, Input } from '#libs/client';
import { ActionClient } from './client.js';
import { useSession } from './session.js';

/** How often a page that is being watched asks again. A hidden tab asks nothing. */
export const LIVE_MS = 1500;
export const SLOW_MS = 10_000;

interface ReadOptions {
  everyMs?: number | false;
  enabled?: boolean;
  /** Shows the last answer while one for another key is on its way. */
  keep?: boolean;
  /** Read once, and forgotten with the page: it is costly, or holds a body. */
  fixed?: boolean;
}

/** Reads anything of the present workspace. */
export function useRead<Value>(
  key: unknown[],
  read: (client: ApiClient, signal: AbortSignal) => Promise<Value>,
  { everyMs, enabled, keep, fixed }: ReadOptions = {},
): UseQueryResult<Value> {
  const { client, workspaceId, actor } = useSession();
  return useQuery({
    queryKey: [actor.token_id, workspaceId, ...key],
    queryFn: ({ signal }) => read(client, signal),
    refetchInterval: everyMs,
    enabled,
    ...(fixed && { meta: { fixed }, staleTime: Infinity, gcTime: 0 }),
    ...(keep && { placeholderData: keepPreviousData }),
  });
}

export function useApi<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  options?: ReadOptions,
): UseQueryResult<Answer<Name>> {
  return useRead([name, input], (client) => client.call(name, input), options);
}

export type Action<Argument = void, Result = unknown> = UseMutationResult<Result, Error, Argument>;

/**
 * Changes something, then reads again what is on the page. `onDone` comes before that, and `onRead` after. Until then,
 * `mutate` does nothing.
 */
export function useAction<Argument = void, Result = unknown>(
  act: (client: ActionClient, argument: Argument) => Promise<Result>,
  onDone?: (result: Result) => void,
  onRead?: () => void,
): Action<Argument, Result> {
  const { options } = useSession().client;
  const client = useMemo(() => new ActionClient(options), [options]);
  const cache = useQueryClient();
  // `isPending` changes only with the next render, and a second click can come before that.
  const running = useRef(false);
  const readAgain = (): Promise<void> => cache.invalidateQueries({ predicate: ({ meta }) => !meta?.fixed });
  const action = useMutation({
    mutationFn: (argument: Argument) => act(client, argument),
    onSuccess: async (result) => {
      client.forgetKeys();
      onDone?.(result);
      await readAgain();
      onRead?.();
    },
    // The page may be out of date, or some of the action's requests may have succeeded.
    onError: () => void readAgain(),
    onSettled: () => void (running.current = false),
  });
  return {
    ...action,
    mutate: (...given) => {
      if (running.current) return;
      running.current = true;
      action.mutate(...given);
    },
  };
}
