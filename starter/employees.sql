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

-- The tool `ask` reads a question with the help of these views.

create view name_words as
select employees.id, trim(replace(value, '’', ''''), '.,') as word
from employees, json_each('[' || replace(json_quote(trim(name)), ' ', '","') || ']');

create view department_words as
select value as word from json_each('["accounting", "design", "engineering", "finance", "hr", "legal", "marketing",
  "operations", "product", "research", "sales", "support"]')
union select department from employees;

-- What a question about staff is made of, apart from names. In will_you, Will is nobody's name.
create view ordinary_words as
with lines (words) as (
  values
    (', . ? ! ; : & / 。 、 s m d t re ve will_you will_it where_will may_i may_we'),
    ('who whom whose what which where when how is are was were does do did has have can could would should be been'),
    ('i me my we us our you your he his him she her they their them it its there here this that the a an some any'),
    ('about for of in on at to from with under by and or but if as also too not now today still again currently'),
    ('hi hello hey ok okay so well please thanks thank sorry just exactly more something anything everything all'),
    ('briefly quickly real quick kindly asap pls thx then first next instead really actually usually these days'),
    ('tell show give get find look looking lookup search check know need want like wonder wondering see say up out'),
    ('information info details detail profile record name named called person people someone anyone one part'),
    ('mr ms mrs miss dr prof sir new company office belong belongs sit sits based assigned located describe'),
    ('employee employees employs employed staff colleague colleagues coworker member department departments dept'),
    ('team group division unit work works working worked job role position title'),
    ('请 请问 你好 帮 我 我们 你 告诉 想 知道 了解 介绍 查 查询 查找 找 看 一下 下 关于 谁 是 在 属于 的 和 与 跟 有 叫 做'),
    ('哪 哪个 哪里 哪儿 什么 个 这 那 位 吗 呢 啊 吧 现在 目前 所在 信息 资料 情况 先生 女士 公司 员工 同事 部门 团队 工作 上班 任职')
)
select replace(value, '_', ' ') as word from lines, json_each('["' || replace(words, ' ', '","') || '"]')
union select word from department_words;

-- A question that fits one of these, but names nobody known, is about an unknown employee.
create view staff_phrases (phrase) as
values ('*employee*'), ('*department*'), ('*staff*'), ('*colleague*'), ('*where does * work*'), ('*which team*'),
  ('*what team*'), ('*员工*'), ('*同事*'), ('*部门*'), ('*在哪*工作*');
