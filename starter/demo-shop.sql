create table customers (
  id integer primary key,
  name text not null,
  country text not null,
  phone text,
  password_hash text
);
create table products (
  id integer primary key,
  name text not null,
  category text not null,
  price real not null -- today's price, in euros
);
create table orders (
  id integer primary key,
  customer_id integer not null references customers,
  placed_on date not null,
  state text not null check (state in ('placed', 'shipped', 'cancelled'))
);
create table order_items (
  order_id integer not null references orders,
  product_id integer not null references products,
  quantity integer not null,
  unit_price real not null, -- what was paid for one, in euros
  primary key (order_id, product_id)
);

insert into customers (name, country, phone) values
  ('Amara Okafor', 'United Kingdom', '555-0101'),
  ('Jonas Weber', 'Germany', '555-0102'),
  ('李娜', 'China', '555-0103'),
  ('Camille Moreau', 'France', '555-0104'),
  ('Oliver Hughes', 'United Kingdom', '555-0105'),
  ('王磊', 'China', '555-0106'),
  ('Greta Fischer', 'Germany', '555-0107'),
  ('Émile Girard', 'France', null);

insert into products (name, category, price) values
  ('Jasmine tea', 'tea', 8.5),
  ('Oolong tea', 'tea', 12),
  ('Breakfast tea', 'tea', 6),
  ('Espresso beans', 'coffee', 14.5),
  ('Filter coffee', 'coffee', 11),
  ('Teapot', 'equipment', 32),
  ('Hand grinder', 'equipment', 48);

-- A year of orders, the same in every workspace.
with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < 120)
insert into orders
select n, 1 + n * n % 23 % 8, date('2026-01-01', (n * 3) || ' days'),
  case when n > 114 then 'placed' when n % 13 = 0 then 'cancelled' else 'shipped' end
from numbers;

insert into order_items
select o.id, p.id, 1 + (o.id + p.id) % 3, p.price
from orders o, products p
where p.id = 1 + o.id % 7 or o.id * p.id % 11 = 3;
