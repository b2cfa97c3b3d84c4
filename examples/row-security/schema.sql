-- Run this as the database's owner. Patchbay connects as expenses_app, which the policy holds to one person's rows.
create table expenses (
  id integer generated always as identity primary key,
  owner text not null default current_setting('app.email'),
  item text not null,
  amount numeric(10, 2) not null
);

alter table expenses enable row level security;

-- With nobody named, no row matches.
create policy own_rows on expenses
  using (owner = nullif(current_setting('app.email', true), ''));

create role expenses_app login password 'change-this-password';
grant select, insert on expenses to expenses_app;

insert into expenses (owner, item, amount) values
  ('ana@example.com', 'Train to Lyon', 84.50),
  ('ana@example.com', 'Hotel', 132.00),
  ('bo@example.com', 'Keyboard', 59.90);
