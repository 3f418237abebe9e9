import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from '#libs/client';
import { hasSession, signOut, storedToken } from './token.js';

function onError(error: Error): void {
  if (!(error instanceof ApiError) || error.status !== 401 || !storedToken()) return;
  signOut(`${hasSession() ? 'Your session has ended' : 'That token is no longer valid'}. Sign in again.`);
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // A server on this machine answers whether or not the browser thinks that it is online.
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    // An answer may hold a secret that is shown once.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});
