/**
 * The sentences of Patchbay's errors that a person meets in the console. `{1}` and `{2}` stand for names and other
 * details, which are carried over. The first sentence that fits is used, and what follows a colon is left as it is.
 */
export const SENTENCES: Record<string, string> = {
  // Signing in
  'The email address or the password is wrong.': '邮箱或密码不正确。',
  'The current password is wrong.': '当前密码不正确。',
  'Passwords are turned off here. Sign in through the provider.': '此处已关闭密码登录，请通过身份提供方登录。',
  'This key can call tools, but it is not an admin key.': '此密钥可以调用工具，但不是管理员密钥。',
  'The key is unknown or revoked.': '密钥不存在或已被吊销。',
  'The key expired at {1}.': '密钥已于 {1} 过期。',
  'Make one with "patchbay keys create <name>".': '可用“patchbay keys create <name>”创建一个。',
  'This link has expired or is incomplete.': '此链接已过期或不完整。',
  'This link has been used.': '此链接已被使用。',
  'Start "patchbay serve" again for a new one, or use an admin key.':
    '请重新运行“patchbay serve”获取新链接，或使用管理员密钥。',
  'There have been too many {1}. Try again in {2} min.': '登录尝试次数过多，请在 {2} 分钟后重试。',
  'Sign in to the console, or send {1} as "Authorization: Bearer <key>".': '请先登录控制台。',
  'This page was opened under another sign-in or role. Reload it.': '此页面是以其他账户或角色打开的，请刷新。',
  'This sign-in has expired, or did not begin at {1}.': '本次登录已过期，或不是从 {1} 发起的。',
  'The provider did not sign you in ({1}).': '身份提供方未能让你登录（{1}）。',
  'The provider gave no verified email address.': '身份提供方没有给出已验证的邮箱。',
  '{1} has no account here that can sign in. Ask an admin for one.': '{1} 在此没有可登录的账户，请联系管理员开通。',
  'This request has expired, or began in another browser. Start again from the client.':
    '此请求已过期，或是在其他浏览器中发起的。请从客户端重新开始。',
  'A client is let in by a person who is signed in, not by a key.': '客户端须由已登录的用户授权，不能用密钥授权。',

  // Rights
  'This needs the {1} role, and yours is {2}.': '此操作需要 {1} 角色，而你的角色是 {2}。',
  'Only an editor or an admin can change a server.': '只有编辑者或管理员可以修改服务器。',
  'Only an admin can set a secret.': '只有管理员可以设置机密。',
  'Only an admin can make a server public.': '只有管理员可以公开服务器。',
  'Only an admin can remove, disable or enable "{1}": it has parts that an editor could not put back.':
    '只有管理员可以删除、停用或启用“{1}”：其中有编辑者无法恢复的内容。',
  "Only a run's own caller or an admin can {1} it.": '只有调用者本人或管理员可以操作这次执行。',

  // Keys and accounts
  "A key's name has 1 to 64 characters.": '密钥名称须为 1 到 64 个字符。',
  'There is already a key named "{1}". Choose another name, or revoke that key.':
    '已有名为“{1}”的密钥。请换一个名称，或先吊销它。',
  'There is no key named "{1}".': '没有名为“{1}”的密钥。',
  '"{1}" is not a pattern of tools. Write <id>/<glob>, such as shop/*.':
    '“{1}”不是有效的工具模式。请写成 服务器/工具，例如 shop/*。',
  'There is already an account for {1}.': '{1} 已有账户。',
  'There is no account for {1}. "patchbay users list" shows them.': '没有 {1} 这个账户。',
  'You cannot {1} your own account. Ask another admin.': '不能对自己的账户执行此操作，请联系其他管理员。',
  'A password has {1} to {2} characters.': '密码须为 {1} 到 {2} 个字符。',
  '"{1}" is not an email address.': '“{1}”不是有效的邮箱地址。',
  'No such client is connected to your account.': '你的账户没有连接这个客户端。',

  // Servers
  'There is no server "{1}".': '没有服务器“{1}”。',
  'There is no server file "{1}".': '没有服务器文件“{1}”。',
  'There is no server to import.': '没有可导入的服务器。',
  'The service cannot be added.': '无法添加此服务。',
  '{1} already exists. Choose another id.': '{1} 已存在，请换一个 ID。',
  '{1} has changed since it was read. Look at the change, then save again.':
    '{1} 在读取后已被修改。请查看改动后再保存。',
  '"{1}" is not a hosted service, or is disabled.': '“{1}”不是托管服务，或已被停用。',
  'Unknown tool "{1}".': '没有工具“{1}”。',

  // Runs and their questions
  'There is no run "{1}".': '没有执行记录“{1}”。',
  'It may have been removed under "retention" in patchbay.yaml.': '它可能已按 patchbay.yaml 中的“retention”清理。',
  'The run "{1}" has ended already, as "{2}".': '执行“{1}”已经结束，状态为“{2}”。',
  'The run "{1}" has no question "{2}". It may have ended.': '执行“{1}”没有问题“{2}”，它可能已经结束。',
  'The run was cancelled by {1}.': '执行已被 {1} 取消。',
  "The run did not go on, because {1}'s credential no longer works.": '执行未能继续：调用者的凭据已失效。',
  'The run did not go on, because the server "{1}" was removed or disabled.':
    '执行未能继续：服务器“{1}”已被删除或停用。',
  'The run did not go on, because its caller may no longer use {1}.': '执行未能继续：调用者已无权使用 {1}。',
  'This question has expired. Call the tool again to be asked anew.': '此问题已过期。请重新调用工具。',
  'This question has been answered or withdrawn already.': '此问题已被答复或撤回。',
  'The answer does not fit: {1}. Answer again.': '答复不符合要求：{1}。请重新答复。',
  'The answer was no, so nothing after it was done.': '答复为拒绝，后续步骤均未执行。',
  'The question was dismissed, so nothing after it was done.': '问题已被忽略，后续步骤均未执行。',
  'The question:': '问题：',
  'No answer came within {1}, which counts as a no.': '{1} 内无人答复，视为拒绝。',
  'Patchbay stopped during this call.': 'Patchbay 在调用期间停止了运行。',
  'A write that had begun may have happened.': '已开始的写入可能已经生效。',

  // Chat
  'This conversation is still answering. Wait for the reply, or stop it.': '此对话仍在回复中。请等待，或停止回复。',
  'The person stopped the reply.': '回复已被用户停止。',

  // Remedies
  'Did you mean "{1}"?': '你是指“{1}”吗？',
  'Use one of:': '可选值：',
  'Try again.': '请重试。',
};
