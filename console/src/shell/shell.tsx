import { Outlet } from 'react-router';

export function Shell() {
  return (
    <div className="flex h-dvh p-2">
      <nav className="w-12" />
      <main className="flex min-w-0 flex-1 flex-col overflow-hidden rounded-xl border bg-surface shadow-card">
        <Outlet />
      </main>
    </div>
  );
}
