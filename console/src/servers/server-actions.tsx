import { Activity, Copy, Ellipsis, Pencil, Plug, Power, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { toast } from 'sonner';
import { useAction } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { useCommon } from '../ui/messages.ts';
import { Notice } from '../ui/states.tsx';
import { ConnectDialog } from './connect-dialog.tsx';
import { useMessages } from './messages.ts';
import { NewServerDialog } from './new-server-dialog.tsx';
import { type Server, useServers } from './use-servers.ts';

function Dependents({ ids }: { ids: string[] }) {
  const t = useMessages();
  const dependents = useServers().data?.filter(({ id }) => ids.includes(id)) ?? [];
  return (
    <Notice tone="warn">
      {t.usedBy}
      <ul className="mt-1 font-medium">
        {dependents.map(({ id, name }) => (
          <li key={id}>{name === id ? id : `${name} (${id})`}</li>
        ))}
      </ul>
    </Notice>
  );
}

export function ServerActions({ server, size }: { server: Server; size?: 'sm' }) {
  const t = useMessages();
  const common = useCommon();
  const navigate = useNavigate();
  const canEdit = useCan('editor');
  const [dialog, setDialog] = useState<'connect' | 'duplicate' | 'disable' | 'delete'>();
  const close = () => setDialog(undefined);
  const params = { id: server.id };
  const isDisabled = server.health.status === 'disabled';
  const change = useAction('PATCH /api/servers/:id', { refresh: ['GET /api/servers'], onSuccess: close });
  const setDisabled = (disabled: boolean) => change.mutate({ params, body: { disabled } });
  const isUsed = server.usedBy.length > 0;
  const remove = useAction('DELETE /api/servers/:id', {
    refresh: ['GET /api/servers'],
    onSuccess: () => toast.success(t.deleted(server.name)),
  });
  return (
    <div className="relative flex justify-end gap-1">
      <Button size={size} icon={Plug} onClick={() => setDialog('connect')}>
        <span className="max-sm:sr-only">{t.connect}</span>
      </Button>
      <Menu trigger={<IconButton size={size} icon={Ellipsis} label={t.moreFor(server.name)} />}>
        <MenuItem icon={Activity} onSelect={() => navigate(`/runs?server=${server.id}`)}>
          {t.executions}
        </MenuItem>
        {canEdit && server.kind !== 'code' && (
          <MenuItem icon={Pencil} onSelect={() => navigate(`/servers/${server.id}`)}>
            {t.editFile}
          </MenuItem>
        )}
        {server.mayManage && (
          <>
            <MenuItem icon={Copy} onSelect={() => setDialog('duplicate')}>
              {t.duplicate}
            </MenuItem>
            <MenuItem
              icon={Power}
              onSelect={() => (isUsed && !isDisabled ? setDialog('disable') : setDisabled(!isDisabled))}
            >
              {isDisabled ? t.enable : t.disable}
            </MenuItem>
            <MenuSeparator />
            <MenuItem danger icon={Trash2} onSelect={() => setDialog('delete')}>
              {common.delete}
            </MenuItem>
          </>
        )}
      </Menu>
      {dialog === 'connect' && <ConnectDialog server={server.id} onClose={close} />}
      {dialog === 'duplicate' && <NewServerDialog copyOf={server} onClose={close} />}
      {dialog === 'disable' && (
        <FormDialog
          danger
          title={t.disableTitle(server.name)}
          description={t.disableHint}
          action={t.disable}
          busy={change.isPending}
          onClose={close}
          onSubmit={() => setDisabled(true)}
        >
          <Dependents ids={server.usedBy} />
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <FormDialog
          danger
          title={t.deleteTitle(server.name)}
          description={t.deleteHint(server.id)}
          action={common.delete}
          busy={remove.isPending}
          onClose={close}
          onSubmit={() => remove.mutate({ params })}
        >
          {isUsed && <Dependents ids={server.usedBy} />}
        </FormDialog>
      )}
    </div>
  );
}
