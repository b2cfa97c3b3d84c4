import type { ErrorCode, ErrorData } from '../../../src/base/errors.ts';
import { SENTENCES } from './chinese-sentences.ts';

/** What each code means. It goes before a cause that has no translation, such as a database's own words. */
const HEADLINES: Record<ErrorCode, string> = {
  invalid_request: '请求有误',
  invalid_arguments: '参数有误',
  missing_capability: '客户端不支持所需的功能',
  unauthorized: '身份验证未通过',
  forbidden: '没有权限',
  declined: '已被拒绝',
  not_connected: '尚未连接你自己的账号',
  not_found: '未找到',
  unknown_tool: '没有这个工具',
  conflict: '与当前状态冲突',
  expired: '已过期',
  limit_exceeded: '超出限制',
  invalid_definition: '文件有错误',
  // The words of a `fail` step are its author's, in the author's language.
  failed: '',
  rate_limited: '请求过于频繁',
  cancelled: '已取消',
  internal: 'Patchbay 内部出错',
  interrupted: '执行被中断',
  invalid_output: '结果不符合声明的格式',
  expression_error: '表达式出错',
  code_error: '代码出错',
  sql_error: 'SQL 出错',
  missing_env: '缺少环境变量',
  blocked_address: '地址被禁止访问',
  connection_failed: '连接失败',
  upstream_error: '上游服务出错',
  outcome_unknown: '无法确定操作是否已生效',
  model_error: '模型出错',
  service_unavailable: '服务不可用',
  store_unavailable: '存储不可用',
  overloaded: 'Patchbay 负载过高',
  timeout: '已超时',
};

const PLACEHOLDER = /\{(\d)\}/g;
const SENTENCE_END = /(?<=[.?] |\n)|(?=\n)/;

/** A key that ends in a colon takes whatever follows. */
function patternOf(english: string): RegExp {
  const literal = english.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(PLACEHOLDER, '(.+?)');
  return new RegExp(`^${literal}${english.endsWith(':') ? '(?: +|$)' : ' *$'}`);
}

const KNOWN = Object.entries(SENTENCES).map(([english, chinese]) => ({ pattern: patternOf(english), chinese }));

function translate(sentence: string): { text: string; quotes: boolean } | undefined {
  for (const { pattern, chinese } of KNOWN) {
    const match = pattern.exec(sentence);
    if (!match) continue;
    const text = chinese.replace(PLACEHOLDER, (_, number) => match[Number(number)] ?? '');
    return { text: text + sentence.slice(match[0].length), quotes: chinese.endsWith('：') };
  }
}

/** Translates each sentence that is known. What follows one that ends in a colon may be anyone's text, and stays. */
export function inChinese(text: string): string {
  const sentences = text.split(SENTENCE_END);
  let translated = '';
  for (const [at, sentence] of sentences.entries()) {
    const known = translate(sentence);
    translated += known?.text ?? sentence;
    if (known?.quotes) return translated + sentences.slice(at + 1).join('');
  }
  return translated;
}

export function errorInChinese({ code, message }: Pick<ErrorData, 'code' | 'message'>): string {
  if (!HEADLINES[code]) return message;
  const [cause = ''] = message.split(SENTENCE_END, 1);
  return (translate(cause) ? '' : `${HEADLINES[code]}：`) + inChinese(message);
}

/** Only the question that `confirm` asks is Patchbay's own. Any other is in its author's words. */
export function questionInChinese(message: string): string {
  const [, tool, args] = /^Run "(.+?)"(?: with (\{.*\}))?\?$/s.exec(message) ?? [];
  if (tool === undefined) return message;
  return args ? `要运行“${tool}”吗？参数：${args}` : `要运行“${tool}”吗？`;
}
