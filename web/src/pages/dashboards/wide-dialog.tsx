import { Modal } from '@mantine/core';

/** For forms that hold too much work to lose to a stray click. */
export const WideDialog = Modal.withProps({ closeOnClickOutside: false, size: 860 });
