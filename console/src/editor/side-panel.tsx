import { FileCode, SlidersHorizontal } from 'lucide-react';
import { type PointerEvent, useState } from 'react';
import { TabPanel, Tabs } from '../ui/tabs.tsx';
import { YamlView } from './code/yaml-view.tsx';
import { Inspector } from './inspector/inspector.tsx';
import { useEditorText } from './messages.ts';

export type PanelView = 'settings' | 'yaml';

const [NARROWEST, WIDEST] = [340, 900];

export function SidePanel({ view, onView }: { view: PanelView; onView(view: PanelView): void }) {
  const text = useEditorText();
  const [widths, setWidths] = useState({ settings: 420, yaml: 540 });
  const width = widths[view];
  const resize = (to: number) => setWidths({ ...widths, [view]: Math.min(Math.max(to, NARROWEST), WIDEST) });
  const drag = ({ currentTarget, pointerId, clientX }: PointerEvent) =>
    currentTarget.hasPointerCapture(pointerId) &&
    resize((currentTarget.parentElement?.getBoundingClientRect().right ?? 0) - clientX);
  const options = [
    { value: 'settings', label: text.settings, icon: SlidersHorizontal },
    { value: 'yaml', label: 'YAML', icon: FileCode },
  ] as const;
  return (
    <aside
      aria-label={text.panel}
      style={{ width }}
      className="relative flex shrink-0 flex-col max-md:h-full max-md:w-full! max-md:border-t md:max-w-[70%] md:border-l"
    >
      <hr
        tabIndex={0}
        aria-label={text.panelWidth}
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={NARROWEST}
        aria-valuemax={WIDEST}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={({ key }) => resize(width + ({ ArrowLeft: 40, ArrowRight: -40 }[key] ?? 0))}
        className="absolute -left-0.5 z-10 h-full w-1 cursor-col-resize touch-none select-none border-0 hover:bg-accent max-md:hidden"
      />
      <Tabs label={text.panel} value={view} onChange={onView} options={options} className="flex-1" listClassName="px-4">
        <TabPanel value="settings">
          <Inspector />
        </TabPanel>
        <TabPanel value="yaml">
          <YamlView />
        </TabPanel>
      </Tabs>
    </aside>
  );
}
