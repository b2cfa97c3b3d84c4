import { useApi } from '../../api/hooks.ts';
import { Select } from '../../ui/select.tsx';
import { useDebugText } from './messages.ts';
import { type Debugger, MYSELF } from './use-debugger.ts';

/** Lets an admin run the draft with the rights and the `caller` of someone else. */
export function CallerSelect({ debug: { caller, setCaller, recordedCaller } }: { debug: Debugger }) {
  const text = useDebugText();
  const { data: keys = [] } = useApi('GET /api/keys', {});
  const { data: accounts = [] } = useApi('GET /api/accounts', {});
  const labels = new Map([
    [MYSELF, text.asMyself],
    ...(recordedCaller
      ? [[recordedCaller.id, text.as(recordedCaller.name ?? recordedCaller.email ?? recordedCaller.id)] as const]
      : []),
    ['anonymous', text.asAnonymous],
    ...keys.map(({ id, name }) => [`key:${id}`, text.asKey(name)] as const),
    ...accounts.filter(({ disabled }) => !disabled).map(({ id, email }) => [`user:${id}`, text.as(email)] as const),
  ]);
  return (
    <Select
      label={text.caller}
      className="h-7 w-40"
      value={caller}
      onChange={setCaller}
      options={[...labels].map(([value, label]) => ({ value, label }))}
    />
  );
}
