import { TONES } from '../../ui/badge.tsx';
import { cn } from '../../ui/cn.ts';
import { lookOf } from './looks.ts';

export function KindIcon({ kind, className }: { kind: string; className?: string }) {
  const { icon: Icon, tone } = lookOf(kind);
  return (
    <span className={cn('grid size-8 shrink-0 place-items-center rounded-lg', TONES[tone], className)}>
      <Icon />
    </span>
  );
}
