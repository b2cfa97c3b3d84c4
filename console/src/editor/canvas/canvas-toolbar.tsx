import { Panel } from '@xyflow/react';
import { ChevronDown, Plus, Search } from 'lucide-react';
import { useState } from 'react';
import { samePath } from '../../../../src/base/value-paths.ts';
import { TRIGGER_KINDS, type TriggerKind } from '../../../../src/workflow/definition/trigger-kinds.ts';
import { Button } from '../../ui/button.tsx';
import { cn } from '../../ui/cn.ts';
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/menu.tsx';
import { addConnection, addFlow, addTrigger } from '../draft/changes.ts';
import { SECTIONS } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { asMap, asText } from '../forms/schema-shapes.ts';
import { kindLabel } from '../kind-text.ts';
import { useEditorText } from '../messages.ts';
import { useShortcuts } from '../shortcuts.ts';
import { lookOf, NODE_LOOKS } from './looks.ts';
import { Picker } from './picker.tsx';

/** Fewer tools than this are all in view. */
const WORTH_SEARCHING = 4;

function AddMenu() {
  const text = useEditorText();
  const { draft, forms, state, newConnections } = useEditor();
  const addInclude = () =>
    draft.change(() => ({
      edits: [{ op: 'set', path: ['include'], value: [], before: SECTIONS }],
      select: ['include'],
    }));
  const trigger = (
    <Button size="sm" icon={Plus}>
      {text.add}
      <ChevronDown className="text-muted" />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      {SECTIONS.map((section) => (
        <MenuItem
          key={section}
          icon={NODE_LOOKS[section].icon}
          onSelect={() => draft.change(({ data }) => addFlow(data, section, forms))}
        >
          {text.kinds[section]}
        </MenuItem>
      ))}
      <MenuItem icon={NODE_LOOKS.include.icon} disabled={'include' in state.data} onSelect={addInclude}>
        {text.kinds.include}
      </MenuItem>
      <MenuSeparator />
      <MenuLabel>{text.kinds.triggers}</MenuLabel>
      {(Object.keys(TRIGGER_KINDS) as TriggerKind[]).map((kind) => (
        <MenuItem
          key={kind}
          icon={NODE_LOOKS[kind].icon}
          onSelect={() => draft.change(({ data }) => addTrigger(data, kind, state.selected, forms))}
        >
          {text.kinds[kind]}
        </MenuItem>
      ))}
      {newConnections.length > 0 && (
        <>
          <MenuSeparator />
          <MenuLabel>{text.kinds.connection}</MenuLabel>
        </>
      )}
      {newConnections.map((form) => (
        <MenuItem
          key={form.key}
          icon={lookOf(form.display).icon}
          onSelect={() => draft.change(({ data }) => addConnection(data, form, forms))}
        >
          {kindLabel(form, text)}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function CanvasToolbar({ editable }: { editable: boolean }) {
  const text = useEditorText();
  const { draft, forms, state, flows, problems } = useEditor();
  const [finding, setFinding] = useState(false);
  useShortcuts({ 'Mod+K': () => setFinding(true) });
  return (
    <Panel position="top-left" className="nowheel m-0! flex max-w-full gap-1.5 overflow-x-auto p-3">
      {editable && <AddMenu />}
      {flows.length >= WORTH_SEARCHING && (
        <Button size="sm" icon={Search} onClick={() => setFinding(true)}>
          {text.findTool}
        </Button>
      )}
      {Object.entries(asMap(state.data.connections)).map(([name, entry]) => {
        const path = ['connections', name];
        const selected = samePath(path, state.selected);
        const faulty = problems.some((problem) => samePath(problem.path.slice(0, 2), path));
        return (
          <Button
            key={name}
            size="sm"
            icon={lookOf(forms.connections.find(({ key }) => key in asMap(entry))?.display).icon}
            aria-label={`${text.kinds.connection} ${name}`}
            aria-pressed={selected}
            onClick={() => draft.select(path)}
            className={cn(
              'rounded-full px-2.5 font-normal',
              faulty && 'text-warn',
              selected && 'border-accent ring-3 ring-accent/25',
            )}
          >
            {name}
          </Button>
        );
      })}
      {finding && (
        <Picker
          title={text.findTool}
          onClose={() => setFinding(false)}
          items={flows.map(({ section, key, path, value }) => ({
            key: `${section} ${key}`,
            look: NODE_LOOKS[section],
            title: asText(value.title) || key,
            detail: asText(value.description),
            onPick: () => draft.select(path),
          }))}
        />
      )}
    </Panel>
  );
}
