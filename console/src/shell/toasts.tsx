import { Toaster } from 'sonner';
import { theme } from '../theme/theme.ts';

const style = { background: 'var(--color-raised)', color: 'var(--color-ink)', borderColor: 'var(--color-line)' };

/** On a phone, the bottom holds the navigation, a dialog's buttons and the chat's field. */
const isPhone = matchMedia('(width < 40rem)').matches;

export function Toasts() {
  return (
    <Toaster
      theme={theme.useValue()}
      position={isPhone ? 'top-center' : 'bottom-center'}
      className="font-sans!"
      toastOptions={{ style }}
    />
  );
}
