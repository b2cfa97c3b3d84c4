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
), suffixes (suffix) as (
  values (' Jr.'), (' Sr.'), (' II'), (' III')
), plain as (
  select id, name from employees
  union select id, rtrim(substr(name, 1, instr(name, suffix) - 1), ',') from employees, suffixes where name like '%' || suffix
), split as (
  select id, name,
    substr(name, 1, instr(name || ' ', ' ') - 1) as first,
    rtrim(name, replace(name, ' ', '')) as given -- all but the last word
  from plain
), ways (id, lead_in, part) as (
  select id, '', name from split
  union select id, '', first from split
  union select id, '', trim(given) from split where given <> ''
  union select id, '', first || ' ' || substr(name, length(given) + 1) from split
  union select id, words, substr(name, length(given) + 1) from split, lead_ins
)
-- A pattern for the words on their own, so that Al is not found in Alice.
select id, part, '*[^a-zà-ӿ-]' || lead_in || replace(part, '’', '''') || '[^a-zà-ӿ-]*' as whole_words from ways;

-- A question that starts "Will you" or "May I" does not name Will or May.
create view never_after_a_name (word) as
values ('i'), ('you'), ('he'), ('she'), ('it'), ('we'), ('they'), ('there'), ('the'), ('this'), ('that'), ('my');

-- A question that fits one of these, but names nobody known, is about an unknown employee.
create view staff_phrases (phrase) as
values ('*[Ee]mployee*'), ('*EMPLOYEE*'), ('*[Dd]epartment*'), ('*[Ww]here does * work*'),
  ('*[Ww]ho is [A-Z]*'), ('*about [A-Z]*'), ('*员工*'), ('*部门*');
