export const IMPORTS = {
  // Any import
  'This would replace {1}, so nothing was written.': '这会替换 {1}，因此没有写入任何内容。',
  'Update it, allow it to overwrite, or import under another name.': '请选择合并、允许替换，或换一个名称导入。',
  'Add --update to merge or --force to overwrite, or import under another name.':
    '请加上 --update 合并或 --force 替换，或换一个名称导入。',
  'Nothing was imported, but access had already ended: {1}.': '没有导入任何内容，但以下访问已被终止：{1}。',
  '{1} is not valid YAML ({2}).': '{1} 不是有效的 YAML（{2}）。',
  'Correct it first.': '请先修正。',
  'There is no {1} to update.': '没有可更新的 {1}。',
  '{1} does not exist.': '{1} 不存在。',
  '{1} is a file.': '{1} 是文件。',
  'Name the folder that holds the documents.': '请指定存放文档的文件夹。',

  // Databases
  'The SQLite file {1} of the connection "{2}" does not exist.': '连接“{2}”的 SQLite 文件 {1} 不存在。',
  'Check the path, which starts at the workspace.': '请检查路径，它从工作区算起。',
  'A {1}:// URL cannot be imported.': '无法导入 {1}:// 地址。',
  'Give the path of a SQLite file, or a {1} URL.': '请提供 SQLite 文件的路径，或 {1} 地址。',
  '--explore reads every table that is not hidden, so it takes neither --write nor --table.':
    '--explore 会读取所有未隐藏的表，不能与 --write 或 --table 同用。',
  'To leave a table out, name it with --hide.': '要排除某个表，请把它隐藏。',
  '--hide and --create-reader are for exploring.': '--hide 和 --create-reader 仅用于探索。',
  'The database has no table or view that can be read.': '数据库中没有可读取的表或视图。',
  'Check that it is the right database, and that this user may select from its tables.':
    '请确认数据库无误，且此用户有权查询其中的表。',
  'Check that it is the right database, that this user may select from it, and that not all is hidden.':
    '请确认数据库无误、此用户有权查询，且没有把全部内容都隐藏。',
  "A model's own queries must not run with such rights.": '模型自己写的查询不能以这样的权限运行。',
  'Add --create-reader, which makes a user that cannot and saves only its URL.':
    '请选择创建只读用户，这样只会保存该用户的 URL。',
  'Or make one yourself:': '也可以自行创建：',
  'No reader was made, and nothing was imported.': '没有创建只读用户，也没有导入任何内容。',
  'No table or column matches "{1}".': '没有与“{1}”匹配的表或列。',
  'These columns look secret, so they are left out: {1}.': '这些列像是机密，已被排除：{1}。',
  'To let one in, import again with --allow-column {1}.': '如需包含，请在“允许的列”中填写，如 {1}。',
  'These tables have no primary key, so no {1} tool: {2}.': '这些表没有主键，因此没有按主键操作的工具：{2}。',
  'These functions and procedures get no tool: {1}.': '这些函数和存储过程没有生成工具：{1}。',
  'To serve one, write a tool whose "sql" step calls it.': '如需提供，请编写一个用“sql”步骤调用它的工具。',
  'These are hidden: {1}.': '已隐藏：{1}。',
  'That includes columns that look secret, unless --allow-column names them, and views of what is hidden.':
    '其中包括像是机密且未列入“允许的列”的列，以及基于隐藏内容的视图。',

  // Client configs
  '{1}: not valid JSON ({2}).': '{1}：不是有效的 JSON（{2}）。',
  'Save the file as UTF-8 text.': '请把文件另存为 UTF-8 文本。',
  "Give a client's JSON config file, or correct it.": '请提供客户端的 JSON 配置文件，或修正它。',
  '{1} lists no MCP servers under "mcpServers" or "servers".': '其“mcpServers”或“servers”下没有 MCP 服务器。',
  'Give the config file of a client such as Claude, Cline, Cursor, Gemini CLI or VS Code.':
    '请提供 Claude、Cline、Cursor、Gemini CLI 或 VS Code 等客户端的配置文件。',
  'Its URL is not http or https.': '其 URL 不是 http 或 https。',
  'It has neither "command" nor "url".': '既没有“command”也没有“url”。',
  'Only the client knows {1}.': '只有客户端知道 {1} 的值。',
  'Write its value in its place.': '请直接写上它的值。',

  // OpenAPI
  'The document has no security scheme "{1}".': '文档中没有安全方案“{1}”。',
  "It takes {1}, which cannot carry a caller's own token in a header.":
    '它使用 {1}，无法在请求头中携带调用者自己的令牌。',
  'Choose another with --auth, or import it without --personal.': '请另选一种凭据，或不使用调用者自己的账号。',
  'The base URL is not an HTTP address.': '基础 URL 不是 HTTP 地址。',
  'Write it like https://api.example/v1.': '请写成 https://api.example/v1 的形式。',
  'No operation can be imported.': '没有可导入的操作。',
  'The document has no operations under "paths".': '文档的“paths”下没有操作。',
  'No operation has the tag "{1}".': '没有带标签“{1}”的操作。',
  'The document uses no tags.': '文档没有使用标签。',
  'These options leave no operation.': '这些选项排除了所有操作。',
  'Leave one of them out.': '请去掉其中一项。',
  'No operation fits "{1}".': '没有与“{1}”匹配的操作。',
  'It needs a header named "{1}", which HTTP does not allow.': '它需要名为“{1}”的请求头，但 HTTP 不允许。',
  'The address of the document is not a valid URL.': '文档地址不是有效的 URL。',
  '{1} cannot be read: there is no such file.': '无法读取 {1}：文件不存在。',
  '{1} cannot be read: {2}.': '无法读取 {1}：{2}。',
  'GET {1} took longer than {2}.': '下载 {1} 超过了 {2}。',
  'Download the file, and import that.': '请先下载文件再导入。',
  '{1} is not UTF-8 text.': '文档不是 UTF-8 文本。',
  'Save it with the encoding UTF-8.': '请以 UTF-8 编码保存。',
  '{1} is a web page.': '这是一个网页。',
  'Give the JSON or YAML document behind it, often /openapi.json.':
    '请提供它背后的 JSON 或 YAML 文档，通常是 /openapi.json。',
  '{1} starts with a code fence or a comment that JSON does not allow.': '文档以代码围栏或 JSON 不允许的注释开头。',
  'Remove it.': '请删掉它。',
  '{1} is neither valid JSON nor valid YAML:': '文档既不是有效的 JSON，也不是有效的 YAML：',
  '{1} is empty.': '{1} 为空。',
  '{1} is of version {2}, which cannot be imported.': '文档的版本是 {2}，无法导入。',
  'Give a Swagger 2.0 or OpenAPI 3 document.': '请提供 Swagger 2.0 或 OpenAPI 3 文档。',
  '{1} is an AsyncAPI document.': '这是 AsyncAPI 文档。',
  '{1} looks like a Postman collection.': '这像是 Postman 集合。',
  'Export it as OpenAPI first.': '请先导出为 OpenAPI。',
  "{1} is an MCP client's config.": '这是 MCP 客户端的配置。',
  'Import it with "patchbay import mcp".': '请按客户端配置导入。',
  '{1} is not an OpenAPI document: it has no "openapi" or "swagger" version at the top.':
    '这不是 OpenAPI 文档：顶层没有“openapi”或“swagger”版本号。',
  '{1} is not read: only a local document may refer to local JSON or YAML files.':
    '未读取 {1}：只有本地文档可以引用本地的 JSON 或 YAML 文件。',
  'It refers to {1}, which refers back to itself.': '它引用的 {1} 又引用了自身。',
  'It refers to {1}, which is not in the document.': '它引用的 {1} 不在文档中。',
};
