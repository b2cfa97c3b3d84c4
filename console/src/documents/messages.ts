import { defineMessages } from '../i18n/language.ts';
import { reasonInChinese } from './chinese-reasons.ts';

export const useMessages = defineMessages({
  en: {
    title: (server: string) => `Documents of ${server}`,
    lead: 'The index follows the folder. A skipped file is read again when it changes.',
    documents: (count: number) => (count === 1 ? '1 document' : `${count.toLocaleString('en')} documents`),
    passages: (count: number) => (count === 1 ? '1 passage' : `${count.toLocaleString('en')} passages`),
    skipped: (count: number) => `${count.toLocaleString('en')} skipped`,
    indexing: (done: number, total: number) =>
      `Indexing: ${done.toLocaleString('en')} of ${total.toLocaleString('en')} files`,
    looking: 'Looking through the folder',
    unreadable: 'The documents cannot be read',
    file: 'File',
    why: (reason: string) => reason,
    reason: 'Why it is skipped',
    more: (count: number) => `And ${count.toLocaleString('en')} more.`,
    unmatched: (patterns: string) =>
      `These patterns under “allow” match no file, so they hide nothing yet: ${patterns}`,
    keywordsOnly: 'Some passages are found only by keywords.',
    sources: 'Sources',
    page: (page: number) => `page ${page}`,
  },
  zh: {
    title: (server) => `${server} 的文档`,
    lead: '索引会跟随文件夹更新。被跳过的文件在修改后会重新读取。',
    documents: (count) => `${count} 个文档`,
    passages: (count) => `${count} 个段落`,
    skipped: (count) => `${count} 个已跳过`,
    indexing: (done, total) => `正在建立索引：${done} / ${total} 个文件`,
    looking: '正在扫描文件夹',
    unreadable: '无法读取文档',
    file: '文件',
    why: reasonInChinese,
    reason: '跳过原因',
    more: (count) => `还有 ${count} 个。`,
    unmatched: (patterns) => `“allow”下的这些模式没有匹配任何文件，目前不起作用：${patterns}`,
    keywordsOnly: '部分段落只能通过关键词找到。',
    sources: '来源',
    page: (page) => `第 ${page} 页`,
  },
});
