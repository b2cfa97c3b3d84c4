import { Compass } from 'lucide-react';
import { LinkButton } from '../ui/button.tsx';
import { EmptyState } from '../ui/states.tsx';
import { useMessages } from './messages.ts';

export function NotFound() {
  const t = useMessages();
  return (
    <EmptyState icon={Compass} title={t.notFound} description={t.notFoundHint}>
      <title>{t.notFound}</title>
      <LinkButton to="/">{t.home}</LinkButton>
    </EmptyState>
  );
}
