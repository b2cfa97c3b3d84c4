/** The sentences that say why a file is skipped or a folder cannot be read. One that is not here stays in English. */
const SENTENCES: [RegExp, string][] = [
  [/It is not UTF-8 text.*/, '不是 UTF-8 文本，可能是 UTF-16（“Unicode”）或 ANSI 编码。请另存为 UTF-8。'],
  [/It is encrypted, or.*/, '文件已加密，或是 2007 年以前的格式。请另存一份不带密码的副本。'],
  [/It is encrypted\..*/, '文件已加密。请另存一份不带密码的副本。'],
  [/It has no text, so.*/, '没有文字，可能是扫描件。请先做文字识别（OCR）。'],
  [/It has no text\./, '没有文字。'],
  [/It is damaged, .*?\((.*)\)\./, '文件已损坏，或与扩展名不符（$1）。'],
  [/It unpacks to more than (.*)\./, '解压后超过 $1。'],
  [/It is larger than (.*?)\. /, '文件超过 $1。'],
  [/It has more than (\d+) passages.*/, '超过 $1 个段落，请拆分。'],
  [/Reading it took more than (.*) of memory.*/, '读取时内存超过 $1，或程序崩溃。'],
  [/Reading it took more than (.*?)\. /, '读取时间超过 $1。'],
  [/To allow more, raise (\S+) in patchbay.yaml\./, '可在 patchbay.yaml 中调高 $1。'],
  [/It is a link that leaves the folder\./, '这是指向文件夹之外的链接。'],
  [/It is a link\..*/, '这是链接，其目标会按自己的路径建立索引。'],
  [/It is the lock file.*/, '这是 Office 打开文档时生成的锁定文件。'],
  [/It is not an ordinary file\./, '不是普通文件。'],
  [/Its format is not one that is read\. ?/, '不支持这种格式。'],
  [/Save it as (\.\w+)\./, '请另存为 $1。'],
  [/Its name is not UTF-8.*/, '文件名不是 UTF-8，请重命名。'],
  [/It cannot be opened \((.*)\).*/, '无法打开（$1），请检查权限。'],
  [/A quotation mark in row (\d+).*/, '第 $1 行的引号没有闭合。'],
  [/The folder does not exist.*/, '文件夹不存在。请检查服务器文件中的“documents”。'],
  [/The folder cannot be read \((.*)\).*/, '无法读取文件夹（$1）。请检查服务器文件中的“documents”。'],
];

export const reasonInChinese = (reason: string): string =>
  SENTENCES.reduce((text, [english, chinese]) => text.replace(english, chinese), reason);
