export const ACCESS = {
  // Signing in
  'The email address or the password is wrong.': '邮箱或密码不正确。',
  'The current password is wrong.': '当前密码不正确。',
  'This key can call tools, but it is not an admin key.': '此密钥可以调用工具，但不是管理员密钥。',
  'The key is unknown or revoked.': '密钥不存在或已被吊销。',
  'The key expired at {1}.': '密钥已于 {1} 过期。',
  'Make one with "patchbay keys create <name>".': '可用“patchbay keys create <name>”创建一个。',
  'This link has expired or is incomplete.': '此链接已过期或不完整。',
  'This link has been used.': '此链接已被使用。',
  'Start "patchbay serve" again for a new one, or use an admin key.':
    '请重新运行“patchbay serve”获取新链接，或使用管理员密钥。',
  'Sign in to the console, or send {1} as "Authorization: Bearer <key>".': '请先登录控制台。',
  'This sign-in has expired, or did not begin at {1}.': '本次登录已过期，或不是从 {1} 发起的。',
  'The provider did not sign you in ({1}).': '身份提供方未能让你登录（{1}）。',
  'The provider gave no verified email address.': '身份提供方没有给出已验证的邮箱。',
  'This request has expired, or began in another browser.': '此请求已过期，或是在其他浏览器中发起的。',
  'Start again from the client.': '请从客户端重新开始。',
  'A client is let in by a person who is signed in, not by a key.': '客户端须由已登录的用户授权，不能用密钥授权。',
  'Passwords are turned off here.': '此处已关闭密码登录。',
  'Sign in through the provider.': '请通过身份提供方登录。',
  'There have been too many {1}.': '尝试次数过多。',
  'Try again in {1} min.': '请在 {1} 分钟后重试。',
  'This page was opened under another sign-in or role.': '此页面是以其他账户或角色打开的。',
  'Reload it.': '请刷新。',
  '{1} has no account here that can sign in.': '{1} 在此没有可登录的账户。',
  'Ask an admin for one.': '请联系管理员开通。',
  'Send the key as "Authorization: Bearer <key>".': '请以“Authorization: Bearer <key>”发送密钥。',
  'Sign in again.': '请重新登录。',
  'If its users cannot choose their own address, an admin can set "signIn.oidc.trustEmail".':
    '如果其用户不能自选邮箱，管理员可以设置“signIn.oidc.trustEmail”。',
  'The identity provider {1} cannot be used ({2}).': '无法使用身份提供方 {1}（{2}）。',
  'Check "signIn" in patchbay.yaml.': '请检查 patchbay.yaml 中的“signIn”。',
  'Patchbay issues no tokens here.': 'Patchbay 在此不签发令牌。',
  'See "signIn" in patchbay.yaml.': '参见 patchbay.yaml 中的“signIn”。',
  'There is no MCP address here that takes a sign-in.': '这里没有接受登录的 MCP 地址。',
  'No provider is set up.': '尚未配置身份提供方。',
  'Add "signIn.oidc" to patchbay.yaml.': '请在 patchbay.yaml 中添加“signIn.oidc”。',
  'Only the console itself can make a change with its sign-in.': '控制台的登录状态只能由控制台自己用来修改。',
  'From elsewhere, send a key.': '从别处调用时请发送密钥。',

  // Rights
  'This needs the {1} role, and yours is {2}.': '此操作需要 {1} 角色，而你的角色是 {2}。',
  'Only an editor or an admin can change a server.': '只有编辑者或管理员可以修改服务器。',
  'Only an admin can debug as another caller.': '只有管理员可以以其他调用者的身份调试。',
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
  'The caller {1} has been revoked or disabled.': '调用者 {1} 已被吊销或停用。',
  'Choose another.': '请另选一个。',
  "The run {1} used its caller's own credential or rights, so only that caller and admins can see its values.":
    '执行 {1} 用到了调用者本人的凭据或权限，只有本人和管理员能看到其中的值。',
  'This needs a token with the scopes {1}.': '此操作需要带有 {1} 范围的令牌。',
  'Only an admin can change, rename or remove "{1}", because it has approvers.':
    '“{1}”设有审批人，只有管理员可以修改、改名或删除它。',
  "The record hides part of this caller's details.": '记录中隐藏了此调用者的部分信息。',
  'Choose another caller.': '请另选一个调用者。',

  // Keys and accounts
  "A key's name has 1 to 64 characters.": '密钥名称须为 1 到 64 个字符。',
  'There is already a key named "{1}".': '已有名为“{1}”的密钥。',
  'Choose another name, or revoke that key.': '请换一个名称，或先吊销它。',
  'There is no key named "{1}".': '没有名为“{1}”的密钥。',
  '"{1}" is not a pattern of tools.': '“{1}”不是有效的工具模式。',
  'Write <id>/<glob>, such as shop/*.': '请写成 服务器/工具，例如 shop/*。',
  '"{1}" matches no server.': '“{1}”没有匹配任何服务器。',
  '"{1}" matches no tool.': '“{1}”没有匹配任何工具。',
  'Some of these tools are included from other servers, so the key also needs {1}.':
    '其中一些工具引入自其他服务器，因此密钥还需要 {1}。',
  'There is already an account for {1}.': '{1} 已有账户。',
  'A password has {1} to {2} characters.': '密码须为 {1} 到 {2} 个字符。',
  '"{1}" is not an email address.': '“{1}”不是有效的邮箱地址。',
  'No such client is connected to your account.': '你的账户没有连接这个客户端。',
  'There is no account for {1}.': '没有 {1} 这个账户。',
  '"patchbay users list" shows them.': '可用“patchbay users list”查看。',
  'You cannot {1} your own account.': '不能对自己的账户执行此操作。',
  'Ask another admin.': '请联系其他管理员。',
  'Name something to change.': '请指明要修改的内容。',
  'A key expires within 3650d, or never.': '密钥的有效期最长为 3650 天，或永不过期。',

  // Callers' own credentials
  'Only the caller and admins can see the message.': '只有调用者和管理员能看到此消息。',
  'Call the tool again for a new one, or connect under My account.':
    '请再次调用工具以获取新链接，或在“我的账户”中连接。',
  'This link is for another caller.': '此链接属于另一位调用者。',
  'Use the key or the account that made the call.': '请使用发起调用的密钥或账户。',
  'This sign-in was not begun in this browser, was used already, or is too old.':
    '这次登录不是在此浏览器中发起的，或已被使用、已过期。',
  'Connect again.': '请重新连接。',
  'A token is one line of 3 to {1} ASCII characters.': '令牌应为一行 3 到 {1} 个 ASCII 字符。',
  'Copy it again, with nothing around it.': '请重新复制，不要带上其他内容。',
  '{1} is not connected to {2}.': '{1} 没有连接 {2}。',
  'The key or the account that began this sign-in no longer works.': '发起这次登录的密钥或账户已失效。',
  'Each caller signs in to "{1}" for themselves, under My account.': '每位调用者须在“我的账户”中自行登录“{1}”。',
  'The service does not offer "{1}" to your account.': '服务没有向你的账号提供“{1}”。',
  '"{1}" has no sign-in.': '“{1}”不支持登录。',
  'Give it a token.': '请提供令牌。',
};
