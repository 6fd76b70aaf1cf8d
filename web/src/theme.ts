import { type CSSVariablesResolver, createTheme } from '@mantine/core';

export const theme = createTheme({
  fontFamily: 'var(--font)',
  fontFamilyMonospace: 'var(--font-mono)',
  fontSizes: { xs: '12.5px', sm: '13px', md: '13px' },
  defaultRadius: 6,
  primaryColor: 'accent',
  primaryShade: 6,
  respectReducedMotion: true,
  colors: {
    accent: [
      '#eeeffd',
      '#dcdefa',
      '#bcc0f5',
      '#9ba1f5',
      '#7d84ea',
      '#646be0',
      '#4f56d6',
      '#4147bd',
      '#363b9e',
      '#2c307f',
    ],
  },
  components: {
    Button: { defaultProps: { size: 'xs', variant: 'default', fw: 500 } },
    TextInput: { defaultProps: { size: 'xs' } },
    Modal: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' } } },
    Select: { defaultProps: { size: 'xs' } },
    SegmentedControl: { defaultProps: { size: 'xs', withItemsBorders: false } },
  },
});

const tokens = {
  '--mantine-color-body': 'var(--surface)',
  '--mantine-color-text': 'var(--text)',
  '--mantine-color-dimmed': 'var(--muted)',
  '--mantine-color-placeholder': 'var(--muted)',
  '--mantine-color-error': 'var(--error)',
  '--mantine-color-default': 'var(--surface)',
  '--mantine-color-default-hover': 'var(--hover)',
  '--mantine-color-default-color': 'var(--text)',
  '--mantine-color-default-border': 'var(--line-strong)',
};

/** Points Mantine's colours at the tokens of theme.css, so that its controls match our own. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: { ...tokens, '--mantine-color-gray-4': 'var(--line-strong)' },
  dark: {
    ...tokens,
    '--mantine-color-dark-4': 'var(--line-strong)',
    '--mantine-color-dark-5': 'var(--line-strong)',
    '--mantine-color-dark-6': 'var(--surface)',
    '--mantine-color-dark-7': 'var(--surface)',
    '--mantine-color-dark-8': 'var(--page)',
  },
});
