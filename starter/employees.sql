-- `patchbay init` builds employees.db from this file.

create table employees (
  id integer primary key,
  name text not null,
  department text not null
);

insert into employees (name, department) values
  ('Alice Smith', 'Engineering'),
  ('Bob Johnson', 'Sales'),
  ('Priya Raman', 'Engineering'),
  ('Seán O''Connor', 'Support'),
  ('陈静', 'Finance');

-- The ways in which a question can name each person. A last name counts only after a
-- lead-in, so that "about Smith" finds Alice Smith and "about John Smith" does not.
create view mentions as
with lead_ins (words) as (
  values ('about '), ('employee '), ('is '), ('does '), ('find '), ('for '), ('of '), ('and '), ('named '),
    ('mr '), ('mr. '), ('ms '), ('ms. '), ('mrs '), ('mrs. '), ('dr '), ('dr. '), ('员工')
)
select id, '' as lead_in, name as part from employees
union
select id, '', substr(name, 1, instr(name || ' ', ' ') - 1) from employees
union
select id, words, substr(name, length(rtrim(name, replace(name, ' ', ''))) + 1) from employees, lead_ins;
