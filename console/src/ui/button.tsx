import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Link } from 'react-router';
import { cn } from './cn.ts';
import { Tooltip } from './tooltip.tsx';

const VARIANTS = {
  primary: 'bg-accent text-white shadow-card hover:brightness-95',
  secondary: 'border border-line-strong bg-raised shadow-card hover:bg-hover',
  ghost: 'text-muted hover:bg-hover hover:text-ink',
  danger: 'bg-[#c92a31] text-white shadow-card hover:brightness-95',
};
const SIZES = { sm: 'h-7 px-2 text-xs [&_svg]:size-3.5', md: 'h-8 px-3' };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  icon?: LucideIcon;
}

export function buttonClass({ variant = 'secondary', size = 'md' }: Look, className?: string): string {
  return cn(
    'inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium disabled:pointer-events-none disabled:opacity-50',
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

type ButtonProps = ComponentProps<'button'> & Look & { busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, disabled, className, children, ...props }: ButtonProps) {
  return (
    <button type="button" disabled={disabled || busy} className={buttonClass({ variant, size }, className)} {...props}>
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...props }: ButtonProps & { label: string; icon: LucideIcon }) {
  const square = props.size === 'sm' ? 'w-7 px-0' : 'w-8 px-0';
  return (
    <Tooltip content={label}>
      <Button variant="ghost" aria-label={label} className={cn(square, className)} {...props} />
    </Tooltip>
  );
}

export function LinkButton({
  variant,
  size,
  icon: Icon,
  className,
  children,
  ...props
}: ComponentProps<typeof Link> & Look) {
  return (
    <Link className={buttonClass({ variant, size }, className)} {...props}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
