import { defineMessages } from '../i18n/language.ts';

export const useMessages = defineMessages({
  en: {
    title: 'Sign in to Patchbay',
    lead: 'Open the link that “patchbay serve” printed, or use an admin key.',
    key: 'Admin key',
    email: 'Email',
    password: 'Password',
    signIn: 'Sign in',
    continueWith: (provider: string) => `Continue with ${provider}`,
    or: 'or',
    useKey: 'Use an admin key',
    useAccount: 'Use an account',
    noKey: 'No key yet? Make one in your workspace:',
  },
  zh: {
    title: '登录 Patchbay',
    lead: '打开“patchbay serve”输出的链接，或使用管理员密钥。',
    key: '管理员密钥',
    email: '邮箱',
    password: '密码',
    signIn: '登录',
    continueWith: (provider) => `通过 ${provider} 登录`,
    or: '或',
    useKey: '使用管理员密钥',
    useAccount: '使用账户登录',
    noKey: '还没有密钥？在工作区中创建一个：',
  },
});
