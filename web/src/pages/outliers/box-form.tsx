import { Button, TextInput } from '@mantine/core';
import type { SyntheticEvent } from 'react';
import shared from '../../components/question.module.css';
import { localInput } from '../../url/time-window.ts';
import { type Box, hasSides, NO_BOX } from './box.ts';
import classes from './outliers.module.css';

const TIME = { type: 'datetime-local', step: 1, max: '9999-12-31T00:00', w: 208 };
const DURATION = { type: 'number', step: 'any', min: 0, w: 96 };

/** The box as fields, for the keyboard and for exact bounds. */
export function BoxForm({ box, onChange }: { box: Box; onChange(box: Box): void }) {
  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    const read = <Value,>(name: keyof Box, parse: (text: string) => Value) =>
      fields.get(name) ? parse(String(fields.get(name))) : undefined;
    const time = (text: string) => new Date(text).toISOString().replace('.000', '');
    const duration = (text: string) => String(Number(text));
    onChange({
      boxFrom: read('boxFrom', time),
      boxTo: read('boxTo', time),
      minMs: read('minMs', duration),
      maxMs: read('maxMs', duration),
    });
  }

  // A field is made anew when a drag changes its value.
  const field = (name: keyof Box, value: string | undefined) => ({ name, defaultValue: value });
  return (
    <form className={shared.question} aria-label="Selection" onSubmit={submit}>
      <TextInput
        key={`from ${box.boxFrom}`}
        label="Start"
        {...TIME}
        {...field('boxFrom', localInput(box.boxFrom))}
      />
      <TextInput key={`to ${box.boxTo}`} label="End" {...TIME} {...field('boxTo', localInput(box.boxTo))} />
      <TextInput key={`min ${box.minMs}`} label="At least, ms" {...DURATION} {...field('minMs', box.minMs)} />
      <TextInput key={`max ${box.maxMs}`} label="At most, ms" {...DURATION} {...field('maxMs', box.maxMs)} />
      <div className={classes.buttons}>
        <Button type="submit">Select</Button>
        {(hasSides(box) || box.errors) && (
          <Button variant="subtle" onClick={() => onChange(NO_BOX)}>
            Clear
          </Button>
        )}
      </div>
    </form>
  );
}
