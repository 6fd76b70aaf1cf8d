import { expect, it } from 'vitest';
import { MARKUP } from '../../test/support/fuzz.ts';
import { forSlack, headline, lines } from './formats.ts';

it.each([...MARKUP, '\nhttps://a.example', '[a](https://a.example) <https://a.example|a> @here'])(
  'keeps %j as text on its own line, in whichever field it stands',
  (mark) => {
    const problem = {
      title: mark,
      reason: mark,
      evidence: [{ text: mark }],
      severity: 'warning',
      startedAt: 'noon',
    };
    const message = { kind: 'opened', problem };
    expect([headline(message), ...lines(message)].join('')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    const { text, mrkdwn } = forSlack(message);
    expect([text.split('\n').length, mrkdwn]).toEqual([4, false]);
    expect(text).not.toMatch(/[<>]|@\w|\]\(/);
  },
);
