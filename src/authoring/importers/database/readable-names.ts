import anyAscii from 'any-ascii';

const splitWords = (name: string): string => name.replace(/([a-z\d])([A-Z])/g, '$1_$2');

/** Model APIs take only ASCII names, so other scripts are spelt out: 订单 becomes ding_dan. */
export function inAscii(name: string): string {
  const latin = name.replace(
    /(?:(?!\p{Script=Latin})[\p{L}\p{M}\p{So}]){2,}|(?!\p{Script=Latin})[\p{L}\p{So}]/gu,
    (run) => {
      const spelt = anyAscii(run);
      const apart = /\p{Script=Han}|\p{Script=Hangul}/u.test(run)
        ? spelt.replace(/(?=[A-Z])/g, '_')
        : splitWords(spelt);
      return `_${apart.replace(/['`]/g, '').toLowerCase()}_`;
    },
  );
  const ascii = anyAscii(latin).replace(/\W+/g, '_');
  return (latin === name ? ascii : ascii.replace(/_+/g, '_')).replace(/^_+|_+$/g, '');
}

export const tableInToolNames = (table: string): string =>
  splitWords(/^[\w-]+$/.test(table) ? table : inAscii(table) || 'table').toLowerCase();
