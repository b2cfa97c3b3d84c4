import { createContext, type ReactNode } from 'react';
import type { Path } from '../../../../src/base/source-place.ts';
import type { Problem } from '../../../../src/workflow/definition/problems.ts';
import type { Trace } from '../debug/run-trace.ts';

/** What the nodes show beyond the file itself, and what they can ask for. A read-only canvas has no `editing`. */
export interface CanvasState {
  serverId: string;
  selected?: string;
  trace?: Trace;
  faults?: ReadonlyMap<string, Problem['severity']>;
  onSelect?(path: Path): void;
  editing?: {
    /** Where the step being dragged would land. */
    dropTarget: string | undefined;
    onAddStep(position: Path): void;
    onAddTool(): void;
    menuFor(path: Path): ReactNode;
  };
}

export const CanvasContext = createContext<CanvasState>({ serverId: '' });
