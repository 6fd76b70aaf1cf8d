import {
  keepPreviousData,
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from '@tanstack/react-query';
import type { Search } from '../url/search.ts';
import { useScope } from '../url/use-scope.ts';
import { getJson } from './client.ts';

const LIVE_REFRESH_MS = 15_000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: false,
      // A panel that appears late takes the answer that another already has.
      staleTime: LIVE_REFRESH_MS,
      // The server is often on this machine, so the browser's idea of being offline does not apply.
      networkMode: 'always',
    },
  },
});

type Options<Answer> = Omit<UseQueryOptions<Answer>, 'queryKey' | 'queryFn'>;

/** Asks a route. Components that ask the same share one request. */
export function useApi<Answer>(
  path: string,
  search: Search = {},
  options: Options<Answer> = {},
): UseQueryResult<Answer> {
  return useQuery({
    queryKey: [path, search],
    queryFn: ({ signal }) => getJson<Answer>(path, search, signal),
    ...options,
  });
}

/**
 * Asks a route about the chosen window and environment; `search` adds to those or overrides them.
 * A window that ends now is polled while the tab is visible. The last answer stays until the next comes.
 */
export function useScopedApi<Answer>(
  path: string,
  search: Search = {},
  { enabled }: { enabled?: boolean } = {},
): UseQueryResult<Answer> {
  const scope = useScope();
  return useApi<Answer>(
    path,
    { ...scope, ...search },
    {
      placeholderData: keepPreviousData,
      refetchInterval: scope.to.startsWith('now') && LIVE_REFRESH_MS,
      enabled,
    },
  );
}
