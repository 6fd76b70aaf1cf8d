import { useMutation } from '@tanstack/react-query';
import type { Settings } from '../../../../src/state/answers.ts';
import { sendJson } from '../../api/client.ts';
import { queryClient, useApi } from '../../api/use-api.ts';
import { formatMs } from '../../format/numbers.ts';

const CHOICES_SECONDS = [0, 300, 900, 3600, 86_400];

export function GraceSetting() {
  const settings = useApi<Settings>('/api/settings');
  const change = useMutation({
    mutationFn: (value: number) => sendJson('PUT', '/api/settings/exceptionGraceSeconds', { value }),
    onSuccess: () => queryClient.invalidateQueries(),
  });
  const current = change.isPending ? change.variables : (settings.data?.exceptionGraceSeconds ?? 0);
  const error = change.error ?? settings.error;
  return (
    <label
      className="muted"
      title="How long a resolved exception may still occur before it counts as returned. This holds for everyone."
    >
      {error && <span className="error">{error.message} </span>}
      Grace period{' '}
      <select
        value={current}
        disabled={!settings.data}
        onChange={(event) => change.mutate(Number(event.target.value))}
      >
        {[...new Set([...CHOICES_SECONDS, current])].map((seconds) => (
          <option key={seconds} value={seconds}>
            {seconds === 0 ? 'None' : formatMs(seconds * 1000)}
          </option>
        ))}
      </select>
    </label>
  );
}
