import type { UseQueryResult } from '@tanstack/react-query';
import type { Status } from '../../../src/system/answers.ts';
import type { RedAnswer, ServicesAnswer } from '../../../src/traces/answers.ts';
import type { Search } from '../url/search.ts';
import { needsToken } from './client.ts';
import { useApi, useScopedApi } from './use-api.ts';

export const isStoreEmpty = (status: Status | undefined): boolean =>
  status?.newestSpanAt === null && status.storage.problem === null;

export function useStatus(): UseQueryResult<Status> {
  return useApi<Status>(
    '/api/status',
    {},
    {
      refetchInterval: ({ state }) => (isStoreEmpty(state.data) ? 1500 : 15_000),
      // Asking again clears the error for a moment, which would take the token prompt away from under the typist.
      enabled: ({ state }) => !needsToken(state.error),
    },
  );
}

export const useServices = (): UseQueryResult<ServicesAnswer> => useScopedApi('/api/services');

export const useRed = (search: Search, enabled = true): UseQueryResult<RedAnswer> =>
  useScopedApi('/api/rollup/red', search, { enabled });

/** The values of a dimension, in any environment, that contain `text`. */
export const useDimensionValues = (
  name: string,
  text: string,
  enabled: boolean,
): UseQueryResult<{ values: string[] }> =>
  useScopedApi(
    `/api/dimensions/${encodeURIComponent(name)}/values`,
    { search: text || undefined, limit: 50, env: undefined },
    { enabled },
  );
