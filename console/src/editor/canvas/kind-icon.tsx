import { TONES } from '../../ui/badge.tsx';
import { cn } from '../../ui/cn.ts';
import type { Look } from './looks.ts';

export function KindIcon({ look, className }: { look: Look; className?: string }) {
  const { icon: Icon, tone } = look;
  return (
    <span className={cn('grid size-8 shrink-0 place-items-center rounded-lg', TONES[tone], className)}>
      <Icon />
    </span>
  );
}
