import { Toaster } from 'sonner';
import { theme } from '../theme/theme.ts';

const style = { background: 'var(--color-raised)', color: 'var(--color-ink)', borderColor: 'var(--color-line)' };

export function Toasts() {
  return (
    <Toaster
      theme={theme.useValue()}
      position="bottom-center"
      mobileOffset={{ bottom: 64 }}
      className="font-sans!"
      toastOptions={{ style }}
    />
  );
}
