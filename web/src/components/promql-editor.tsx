import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  completionStatus,
  selectedCompletionIndex,
  setSelectedCompletion,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from '@codemirror/commands';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { PromQLExtension } from '@prometheus-io/codemirror-promql';
import { useEffect, useEffectEvent, useRef } from 'react';
import { request } from '../api/client.ts';
import { PROMETHEUS_API } from '../api/promql.ts';
import type { PromqlBoxProps } from './promql-box.tsx';

const colours = HighlightStyle.define([
  { tag: [tags.function(tags.variableName), tags.operatorKeyword, tags.modifier], color: 'var(--accent)' },
  { tag: [tags.string, tags.number], color: 'var(--warning)' },
  { tag: [tags.labelName, tags.comment], color: 'var(--muted)' },
]);

/** Mistakes are left to the server, since a dashboard's `$name` is no PromQL until it is filled in. */
const promql = () =>
  new PromQLExtension().activateLinter(false).setComplete({
    remote: {
      apiPrefix: PROMETHEUS_API,
      httpMethod: 'GET',
      fetchFn: (url, init) => request(String(url), init),
    },
  });

/** The selected one, or else the first. */
function takeCompletion(editor: EditorView): boolean {
  if (completionStatus(editor.state) !== 'active') return false;
  editor.dispatch({ effects: setSelectedCompletion(selectedCompletionIndex(editor.state) ?? 0) });
  return acceptCompletion(editor);
}

export function PromqlEditor({ value, onChange, label = 'PromQL' }: PromqlBoxProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const submit = useEffectEvent((editor: EditorView) => {
    // This also drops completions that are still being fetched, which would open the list again.
    closeCompletion(editor);
    const text = editor.state.doc.toString();
    if (text !== value) onChange(text);
    return true;
  });

  useEffect(() => {
    const language = promql();
    const made = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        history(),
        closeBrackets(),
        bracketMatching(),
        // Nothing is selected at first, so Enter runs the expression unless the arrows chose a completion.
        autocompletion({ icons: false, selectOnOpen: false }),
        syntaxHighlighting(colours),
        language.asExtension(),
        placeholder('sum by (job) (rate(http_server_request_duration_seconds_count[5m]))'),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of(({ state }) => ({
          'aria-label': label,
          // While completions show, Escape closes them and not the dialog around the editor.
          'data-mantine-stop-propagation': String(completionStatus(state) === 'active'),
        })),
        EditorView.domEventHandlers({ blur: (_, editor) => void submit(editor) }),
        keymap.of([
          { key: 'Enter', run: (editor) => submit(editor), shift: insertNewlineAndIndent },
          { key: 'Tab', run: takeCompletion },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
        ]),
      ],
    });
    view.current = made;
    return () => {
      made.destroy();
      language.destroy();
    };
  }, [label]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new label makes a new, empty editor
  useEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== value)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value } });
  }, [value, label]);

  return <div ref={host} />;
}
