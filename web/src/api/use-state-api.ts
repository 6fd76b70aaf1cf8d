import type { UseQueryResult } from '@tanstack/react-query';
import type { Session } from '../../../src/accounts/answers.ts';
import { sendJson } from './client.ts';
import { queryClient, useApi } from './use-api.ts';

/** Asks a route that takes no window. */
export function useStateApi<Answer>(path: string, refetchInterval?: number): UseQueryResult<Answer> {
  return useApi(path, {}, { refetchInterval });
}

/** Signing in or out reloads the page, so it is asked once. */
export const useSession = (): UseQueryResult<Session> =>
  useApi('/api/auth/session', {}, { staleTime: Infinity });

/** Only to hide what would be refused: the server decides. */
export const useMayEdit = (): boolean => ['editor', 'admin'].includes(useSession().data?.actor?.grant ?? '');

/** Makes a change, and then reads again all that the page shows. */
export async function change<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  try {
    return await sendJson<Answer>(method, path, body);
  } finally {
    await queryClient.invalidateQueries();
  }
}
