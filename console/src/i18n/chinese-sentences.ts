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
  'Only an admin can debug as another caller.': '只有管理员可以以其他调用者的身份调试。',
  'The caller {1} has been revoked or disabled. Choose another.': '调用者 {1} 已被吊销或停用，请另选一个。',
  'Only an admin can add or change "{1}", because it uses the connection "{2}".':
    '“{1}”用到了连接“{2}”，只有管理员可以添加或修改它。',
  'Only an admin can add or change "{1}", because it sends a request to {2}.':
    '“{1}”会向 {2} 发送请求，只有管理员可以添加或修改它。',
  'Only an admin can add or change "{1}", because it calls {2}, which is not open to every caller of this server.':
    '“{1}”调用的 {2} 并非对此服务器的所有调用者开放，只有管理员可以添加或修改它。',
  'To let editors use it, add {1} to "editors.connections" in patchbay.yaml.':
    '如需允许编辑者使用，请把 {1} 加入 patchbay.yaml 的“editors.connections”。',
  'To let editors do so, add its host to "editors.hosts" in patchbay.yaml.':
    '如需允许编辑者这样做，请把该主机加入 patchbay.yaml 的“editors.hosts”。',
  'Only an admin can add or change the connection "{1}".': '只有管理员可以添加或修改连接“{1}”。',
  'Only an admin can add, change or remove a "service".': '只有管理员可以添加、修改或移除“service”。',
  'Only an admin can change a server\'s "{1}".': '只有管理员可以修改服务器的“{1}”。',
  'Only an admin can include {1}, since that server is not open to every caller of this one.':
    '{1} 所在的服务器并非对此服务器的所有调用者开放，只有管理员可以引入它。',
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
  '"{1}" matches no server.': '“{1}”没有匹配任何服务器。',
  '"{1}" matches no tool.': '“{1}”没有匹配任何工具。',
  'Some of these tools are included from other servers, so the key also needs {1}.':
    '其中一些工具引入自其他服务器，因此密钥还需要 {1}。',
  'There is already an account for {1}.': '{1} 已有账户。',
  'There is no account for {1}. "patchbay users list" shows them.': '没有 {1} 这个账户。',
  'You cannot {1} your own account. Ask another admin.': '不能对自己的账户执行此操作，请联系其他管理员。',
  'A password has {1} to {2} characters.': '密码须为 {1} 到 {2} 个字符。',
  '"{1}" is not an email address.': '“{1}”不是有效的邮箱地址。',
  'No such client is connected to your account.': '你的账户没有连接这个客户端。',

  // Servers
  'There is no server "{1}".': '没有服务器“{1}”。',
  'There is no server file "{1}".': '没有服务器文件“{1}”。',
  'It uses the server "{1}", which was deleted or does not load.': '它用到的服务器“{1}”已被删除或无法加载。',
  'It uses the server "{1}", which is disabled.': '它用到的服务器“{1}”已停用。',
  'It uses the server "{1}", which is down.': '它用到的服务器“{1}”不可用。',
  'There is no server to import.': '没有可导入的服务器。',
  'The service cannot be added.': '无法添加此服务。',
  '{1} already exists. Choose another id.': '{1} 已存在，请换一个 ID。',
  '{1} has changed since it was read. Look at the change, then save again.':
    '{1} 在读取后已被修改。请查看改动后再保存。',
  '"{1}" is not a hosted service, or is disabled.': '“{1}”不是托管服务，或已被停用。',
  '"{1}" holds a credential, which every viewer could read.': '“{1}”中写有凭据，所有查看者都能看到。',
  'Unknown key "{1}".': '未知的键“{1}”。',
  'Unknown tool "{1}".': '没有工具“{1}”。',

  // Runs and their questions
  'There is no run "{1}".': '没有执行记录“{1}”。',
  'It may have been removed under "retention" in patchbay.yaml.': '它可能已按 patchbay.yaml 中的“retention”清理。',
  'The run "{1}" has ended already, as "{2}".': '执行“{1}”已经结束，状态为“{2}”。',
  'The run "{1}" has no question "{2}". It may have ended.': '执行“{1}”没有问题“{2}”，它可能已经结束。',
  'The run was cancelled by {1}.': '执行已被 {1} 取消。',
  "The run did not go on, because its caller's credential no longer works.": '执行未能继续：调用者的凭据已失效。',
  'The run did not go on, because the server "{1}" was removed or disabled.':
    '执行未能继续：服务器“{1}”已被删除或停用。',
  'The run did not go on, because its caller may no longer use {1}.': '执行未能继续：调用者已无权使用 {1}。',
  'This question has expired. Call the tool again to be asked anew.': '此问题已过期。请重新调用工具。',
  'This question has been answered or withdrawn already.': '此问题已被答复或撤回。',
  'The answer does not fit: {1}. Answer again.': '答复不符合要求：{1}。请重新答复。',
  'The answer was no, so nothing after it was done.': '答复为拒绝，后续步骤均未执行。',
  'The question was dismissed, so nothing after it was done.': '问题已被忽略，后续步骤均未执行。',
  'The question:': '问题：',
  '{1} did not approve this, so nothing after it was done.': '{1} 未批准，后续步骤均未执行。',
  'Their reason:': '理由：',
  'You cannot answer for your own call. It needs a second person:': '不能审批自己的调用，需要他人审批：',
  'Only {1} can answer this question.': '只有以下人员可以答复此问题：{1}。',
  'No answer came within {1}, which counts as a no.': '{1} 内无人答复，视为拒绝。',
  'Patchbay stopped during this call.': 'Patchbay 在调用期间停止了运行。',
  'A write that had begun may have happened.': '已开始的写入可能已经生效。',

  // Chat
  'This conversation is still answering. Wait for the reply, or stop it.': '此对话仍在回复中。请等待，或停止回复。',
  'Patchbay stopped during this reply.': 'Patchbay 在回复期间停止了运行。',
  'The message is kept: check what was done before asking again.': '消息已保留。再次提问前，请先确认哪些操作已经完成。',
  'These tools had run by then:': '此前已运行的工具：',
  "The reply did not go on, because its caller's access ended.": '回复未能继续：调用者的访问权限已失效。',
  'The model has no key. Set {1} in .env, or choose another "model" in patchbay.yaml.':
    '模型没有密钥。请在 .env 中设置 {1}，或在 patchbay.yaml 中另选“model”。',
  '{1} holds a character that no key has. Copy the key into .env again.':
    '{1} 含有密钥中不会出现的字符。请重新把密钥复制到 .env。',
  'You have no conversation "{1}"; it may have expired. Start a new one.':
    '你没有对话“{1}”，它可能已过期。请开始新对话。',
  'The call "{1}" is not waiting for an answer in this conversation. It may have had one already.':
    '这次调用已不在等待答复，可能已被答复过。',
  'The model used all {1} rounds of tool calls. To allow more, raise chat.rounds in patchbay.yaml.':
    '模型已用完 {1} 轮工具调用。如需更多，可在 patchbay.yaml 中调高 chat.rounds。',
  '{1} sent nothing for {2}. Try again, or raise model.timeout in patchbay.yaml.':
    '{1} 在 {2} 内没有任何输出。请重试，或在 patchbay.yaml 中调高 model.timeout。',
  "{1} could not be reached ({2}). Check the network and the model's address.":
    '无法连接 {1}（{2}）。请检查网络和模型地址。',
  '{1} broke off its reply ({2}).': '{1} 的回复中断了（{2}）。',
  '{1} withheld its reply ({2}). Reword the request.': '{1} 拒绝给出回复（{2}）。请换一种说法。',
  'The person stopped the reply.': '回复已被用户停止。',

  // Callers' own credentials
  'Only the caller and admins can see the message.': '只有调用者和管理员能看到此消息。',
  'Call the tool again for a new one, or connect under My account.':
    '请再次调用工具以获取新链接，或在“我的账户”中连接。',
  'This link is for another caller. Use the key or the account that made the call.':
    '此链接属于另一位调用者。请使用发起调用的密钥或账户。',
  'This sign-in was not begun in this browser, was used already, or is too old.':
    '这次登录不是在此浏览器中发起的，或已被使用、已过期。',
  'Connect again.': '请重新连接。',
  'A token is one line of 3 to {1} ASCII characters.': '令牌应为一行 3 到 {1} 个 ASCII 字符。',
  'Copy it again, with nothing around it.': '请重新复制，不要带上其他内容。',

  // Remedies
  'Did you mean "{1}"?': '你是指“{1}”吗？',
  'Use one of:': '可选值：',
  'Try again.': '请重试。',
};
