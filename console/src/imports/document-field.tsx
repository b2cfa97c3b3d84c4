import { FileText, Upload, X } from 'lucide-react';
import { buttonClass, IconButton } from '../ui/button.tsx';
import { Field, Textarea } from '../ui/field.tsx';
import { useMessages } from './messages.ts';

/** `file` names the file that the text came from. Such text may be megabytes long, so it is not shown. */
export interface Document {
  text: string;
  file?: string;
}

interface DocumentFieldProps {
  label: string;
  hint: string;
  placeholder: string;
  value: Document;
  onChange(value: Document): void;
}

export function DocumentField({ label, hint, placeholder, value, onChange }: DocumentFieldProps) {
  const t = useMessages();
  async function read(file: File | undefined) {
    if (file) onChange({ text: await file.text(), file: file.name });
  }
  if (value.file) {
    return (
      <div className="flex items-center gap-2 rounded-lg border bg-subtle py-2 pr-2 pl-3">
        <FileText className="text-muted" />
        <span className="mr-auto truncate font-medium">{value.file}</span>
        <IconButton size="sm" icon={X} label={t.removeFile} onClick={() => onChange({ text: '' })} />
      </div>
    );
  }
  return (
    <div className="relative">
      <Field label={label} hint={hint}>
        <Textarea
          required
          rows={5}
          spellCheck={false}
          placeholder={placeholder}
          className="font-mono text-xs"
          value={value.text}
          onChange={(event) => onChange({ text: event.target.value })}
        />
      </Field>
      <label
        className={buttonClass(
          { variant: 'ghost', size: 'sm' },
          'absolute -top-1.5 right-0 h-6 cursor-pointer outline-accent has-focus-visible:outline-2',
        )}
      >
        <Upload />
        {t.chooseFile}
        <input type="file" className="sr-only" onChange={(event) => read(event.target.files?.[0])} />
      </label>
    </div>
  );
}
