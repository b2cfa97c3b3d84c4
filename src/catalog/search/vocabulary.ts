import { stem } from '../../base/text/languages.ts';

export type Action = 'read' | 'list' | 'search' | 'create' | 'update' | 'delete';

const VERBS: Record<Action, string> = {
  read: 'get show fetch read view retrieve see display describe inspect check load download print tell give obtain look info detail details 查看 获取 显示 读取 查询',
  list: 'list browse enumerate 列出 列表',
  search: 'search find query lookup filter locate 搜索 查找',
  create:
    'create add make new insert post submit register upload send write generate open file place start begin launch put save attach 创建 新建 添加 新增 发送 上传',
  update:
    'update edit change modify rename set patch replace alter adjust configure close reopen resolve move mark assign correct fix 修改 更新 编辑 关闭 重命名',
  delete: 'delete remove drop destroy erase clear purge discard revoke cancel unset detach wipe 删除 移除 取消',
};

const ACTIONS = new Map(
  Object.entries(VERBS).flatMap(([action, verbs]) => verbs.split(' ').map((verb) => [verb, action as Action] as const)),
);

/** Inside a name these are more often things than deeds. */
export const ALSO_NOUNS = new Set(
  'file view post place check query filter patch set mark new open start put load display print look detail details fix drop'.split(
    ' ',
  ),
);

/** Descriptions say "Creates" and "Fetches". */
export const actionOf = (word: string, inflected = false): Action | undefined =>
  ACTIONS.get(word) ??
  (inflected ? (ACTIONS.get(word.replace(/s$/, '')) ?? ACTIONS.get(word.replace(/es$/, ''))) : undefined);

/** How well a tool that does the second thing serves a query for the first, where that is more than not at all. */
export const AGREEMENT: Record<Action, Partial<Record<Action, number>>> = {
  read: { read: 1, list: 0.9, search: 0.6 },
  list: { list: 1, search: 0.75, read: 0.55 },
  search: { search: 1, list: 0.7, read: 0.6 },
  create: { create: 1, update: 0.35 },
  update: { update: 1, create: 0.25 },
  delete: { delete: 1, update: 0.15 },
};

/** Short forms, which are read as the words that they stand for, in queries and tools alike. */
const ABBREVIATIONS = `repo:repository org:organization organisation:organization pr:pull+request mr:merge+request
  config:configuration cfg:configuration conf:configuration env:environment var:variable msg:message db:database
  dir:directory doc:document img:image pic:picture app:application admin:administrator auth:authentication
  pwd:password passwd:password addr:address acct:account ns:namespace svc:service cert:certificate spec:specification
  stat:statistic pref:preference perm:permission param:parameter attr:attribute ref:reference pkg:package dep:dependency
  txn:transaction tx:transaction qty:quantity num:number desc:description notif:notification cred:credential
  vm:virtual+machine dm:direct+message webhook:hook dnd:disturb 2fa:two+factor mfa:multi+factor colour:color
  licence:license favourite:favorite catalogue:catalog signin:login signout:logout`;

const EXPANSIONS = new Map(
  ABBREVIATIONS.split(/\s+/).map((pair) => {
    const [short = '', long = ''] = pair.split(':');
    return [short, long.split('+')];
  }),
);

export const expand = (word: string): string[] =>
  EXPANSIONS.get(word) ?? EXPANSIONS.get(word.replace(/s$/, '')) ?? [word];

/** Words that often mean the same in an API. One counts for less than the word itself. */
const SYNONYMS = `user member person people account;customer client;issue ticket bug;comment reply note;message chat text;
  channel conversation room;folder directory;file document attachment asset;image picture photo avatar icon;
  setting preference configuration option;label tag;team group;organization company workspace;song track;
  job task run;order purchase;invoice bill;payment charge;product item;email mail;event meeting appointment;
  log history activity;status state health;permission role access;token key credential;star favorite like bookmark save;
  subscribe watch follow subscription;unsubscribe unwatch unfollow;stop cancel pause end abort halt;
  start run trigger launch resume play dispatch execute;enable activate;disable deactivate;approve accept;
  reject deny decline;copy clone duplicate fork;kick remove;verify validate check confirm;complete finish done;
  content body source;count total number;latest newest recent last;stock inventory;audio speech voice;
  phone telephone sms;link url;usage consumption;cost price spend;invite invitation;restore unarchive recover`;

export const RELATED = new Map<string, string[]>();
for (const group of SYNONYMS.split(';')) {
  const stems = group
    .trim()
    .split(' ')
    .map((word) => stem(word, 'english'));
  for (const one of stems) RELATED.set(one, [...(RELATED.get(one) ?? []), ...stems.filter((other) => other !== one)]);
}

/** Words for the caller itself. */
export const SELF = new Set('me my mine myself current authenticated self whoami own viewer identity'.split(' '));

/** What follows one of these is not the main noun. */
export const PREPOSITIONS = new Set(
  'of in on for to from by with at into about under inside within as that which'.split(' '),
);

export const onlyReads = (action: Action | undefined): boolean =>
  action === 'read' || action === 'list' || action === 'search';
