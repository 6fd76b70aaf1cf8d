import { Select } from '@mantine/core';

export interface FieldProps {
  value: string;
  onChange(value: string): void;
}

/** A value from the URL that is not among the usual ones is offered too. */
export function Choice({
  label,
  labels,
  value,
  onChange,
}: FieldProps & { label: string; labels: Map<string, string> }) {
  const values = [...new Set([...labels.keys(), value])];
  return (
    <Select
      w={116}
      label={label}
      value={value}
      allowDeselect={false}
      maxDropdownHeight={400}
      data={values.map((each) => ({ value: each, label: labels.get(each) ?? each }))}
      onChange={(chosen) => chosen && onChange(chosen)}
    />
  );
}
