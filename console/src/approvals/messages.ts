import { defineMessages } from '../i18n/language.ts';

export const useMessages = defineMessages({
  en: {
    title: 'Approvals',
    empty: 'Nothing is waiting',
    emptyHint: 'When a tool asks a question that its client cannot show, the run waits here for an answer.',
    asked: (caller: string, when: string) => `Called by ${caller}, asked ${when}`,
    expires: (when: string) => `Expires ${when}. No answer counts as a no.`,
    openRun: 'Open the run',
    approve: 'Approve',
    deny: 'Deny',
    approved: 'Approved',
    denied: 'Denied',
    choose: 'Choose…',
    notYours: 'Only an admin or the caller can answer.',
  },
  zh: {
    title: '审批',
    empty: '没有待处理的事项',
    emptyHint: '当工具提出的问题无法在客户端显示时，执行会在这里等待答复。',
    asked: (caller, when) => `由 ${caller} 调用，提问时间：${when}`,
    expires: (when) => `${when}过期，未答复视为拒绝。`,
    openRun: '打开执行记录',
    approve: '批准',
    deny: '拒绝',
    approved: '已批准',
    denied: '已拒绝',
    choose: '请选择…',
    notYours: '只有管理员或调用者本人可以答复。',
  },
});
