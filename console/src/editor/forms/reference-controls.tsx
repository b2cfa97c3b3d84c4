import { Pencil, Plus } from 'lucide-react';
import { createContext, useContext, useId } from 'react';
import type { ConnectionForm } from '../../../../src/serve/api/editor/form-schema.ts';
import { useApi } from '../../api/hooks.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Input } from '../../ui/field.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { addConnection, connectionsOfType } from '../draft/changes.ts';
import { useEditor } from '../editor-context.ts';
import { kindLabel } from '../kind-text.ts';
import { useEditorText } from '../messages.ts';
import type { ControlProps } from './form-scope.ts';
import { useFormText } from './messages.ts';
import { ChoiceControl } from './plain-controls.tsx';

/** Opens a connection's form over the step's, so that the author does not lose their place. */
export const OpenConnectionContext = createContext<(name: string) => void>(() => {});

export function ConnectionControl({ type, ...props }: ControlProps & { type: string | undefined; required?: boolean }) {
  const text = useFormText();
  const editorText = useEditorText();
  const { draft, state, forms, newConnections } = useEditor();
  const open = useContext(OpenConnectionContext);
  const names = connectionsOfType(state.data, type, forms);
  const kinds = newConnections.filter((form) => form.type === type);
  const [only] = kinds.length === 1 ? kinds : [];

  function create(form: ConnectionForm) {
    const { edits, select } = addConnection(draft.settled().data, form, forms);
    const name = String(select.at(-1));
    draft.change(() => ({ edits }));
    props.onChange(name);
    draft.settled();
    open(name);
  }

  const button = (
    <Button icon={Plus} aria-label={text.newConnection} onClick={() => only && create(only)}>
      {text.new}
    </Button>
  );
  return (
    <div className="flex gap-1.5">
      <ChoiceControl {...props} value={props.value || undefined} choices={names} />
      {names.includes(String(props.value)) && (
        <IconButton
          variant="secondary"
          icon={Pencil}
          label={text.editConnection}
          onClick={() => open(String(props.value))}
        />
      )}
      {only && button}
      {kinds.length > 1 && (
        <Menu trigger={button} onCloseAutoFocus={(event) => event.preventDefault()}>
          {kinds.map((form) => (
            <MenuItem key={form.key} onSelect={() => create(form)}>
              {kindLabel(form, editorText)}
            </MenuItem>
          ))}
        </Menu>
      )}
    </div>
  );
}

export function ToolControl({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(text: string): void;
}) {
  const id = useId();
  const { data: tools = {} } = useApi('GET /api/tools', {});
  const references = Object.entries(tools).flatMap(([server, names]) => names.map((name) => `${server}/${name}`));
  const matching = references.filter((reference) => reference.includes(value)).slice(0, 100);
  return (
    <>
      <Input
        aria-label={label}
        list={id}
        placeholder="server/tool"
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={id}>
        {matching.map((reference) => (
          <option key={reference} value={reference} />
        ))}
      </datalist>
    </>
  );
}
