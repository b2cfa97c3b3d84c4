import type { Choice } from '../../ui/menu.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { useFormText } from './messages.ts';

/** Chooses how a setting is written. */
export function ModeSwitch<Value extends string>({ label, ...choice }: Choice<Value> & { label: string }) {
  return <Segmented {...choice} label={useFormText().formOf(label)} look="besideLabel" />;
}
