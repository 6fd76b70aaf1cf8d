import type { UseQueryResult } from '@tanstack/react-query';
import type { NavigateOptions } from '@tanstack/react-router';
import type { SavedView, SavedViewsAnswer } from '../../../src/state/answers.ts';
import { useApi } from '../api/use-api.ts';

export const VIEWS_PATH = '/api/views';

export function useSavedViews(): UseQueryResult<SavedViewsAnswer> {
  return useApi(VIEWS_PATH);
}

/** Other links keep the window and the environment. A view brings its own, or else the defaults. */
export function viewLink({ page, parameters }: SavedView): NavigateOptions {
  return {
    to: page,
    search: { from: undefined, to: undefined, env: undefined, ...parameters },
  } as NavigateOptions;
}
