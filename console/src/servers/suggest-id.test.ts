import { expect, test } from 'vitest';
import { inAscii } from '../../../src/authoring/importers/database/readable-names.ts';
import { suggestId } from './suggest-id.ts';

test.each([
  ['天气服务', 'tian-qi-fu-wu'],
  ['GitHub助手', 'github-zhu-shou'],
  ['订单', 'ding-dan-2'],
  ['客户关系管理系统测试环境', 'ke-hu-guan-xi-guan-li-xi'],
  ['Погода', 'pogoda'],
  ['Größe Café', 'grosse-cafe'],
  ['!!!', ''],
])('%s gets the id "%s"', (name, id) => {
  expect(suggestId(inAscii(name), ['ding-dan'])).toBe(id);
});
