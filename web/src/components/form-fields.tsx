import { NativeSelect, TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './form-fields.module.css';

export function Fields({ children }: { children: ReactNode }) {
  return <div className={classes.fields}>{children}</div>;
}

export function TextField({ wide, ...props }: TextInputProps & { wide?: boolean }) {
  return (
    <TextInput autoComplete="off" wrapperProps={{ 'data-wide': wide }} withAsterisk={false} {...props} />
  );
}

export const ChoiceField = NativeSelect.withProps({ size: 'xs' });

export const choices = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));
