"value|target": "目标"
"a token is needed; send the header Authorization: Bearer TOKEN, or set DULY_TOKEN": {code: auth.token_missing, zh: "需要令牌；请发送请求头 Authorization: Bearer TOKEN，或设置 DULY_TOKEN"}
"the token is not valid here, or has been revoked; ask an admin for another": {code: auth.token_invalid, zh: "令牌在此无效，或已被吊销；请向管理员申请新的令牌"}
"the session has ended; sign in again": {code: auth.session_ended, zh: "会话已结束；请重新登录"}
"this node is checking too many passwords; nothing was done, so try again shortly": {code: auth.busy, zh: "此节点正在校验的密码过多；本次未做任何操作，请稍后重试"}
"this needs an admin of the namespace %q; use such a token": {code: auth.needs_owner, zh: "此操作需要命名空间 %q 的管理员；请使用相应的令牌"}
"you are a user of the namespace %q, not %s": {code: auth.user_wrong_namespace, zh: "您是命名空间 %q 的用户，不属于 %s"}
"this token belongs to the namespace %q, not %s; set the header %s, or the flag --namespace": {code: auth.token_wrong_namespace, zh: "此令牌属于命名空间 %q，而不是 %s；请设置请求头 %s，或使用 --namespace"}
"you have the role %s; ask an admin for the role %s": {code: auth.user_wrong_role, zh: "您的角色是 %s；请向管理员申请 %s 角色"}
"this token has the role %s; use one with the role %s": {code: auth.token_wrong_role, zh: "此令牌的角色是 %s；请使用角色为 %s 的令牌"}
"admin of the default namespace": {code: auth.owner, zh: "默认命名空间的管理员"}
"this call reaches beyond the token's scope (%s); use a token without a scope": {code: auth.beyond_scope, zh: "此调用超出了令牌的授权范围（%s）；请使用不限范围的令牌"}
"%s is the last admin of this namespace who can sign in; first make another user an admin, who must have signed in once if they use single sign-on, or do this with an admin token": {code: user.last_admin, zh: "%s 是此命名空间最后一位能登录的管理员；请先把另一位用户设为管理员（单点登录用户须至少登录过一次），或使用管理员令牌执行此操作"}
"must be %d to %d characters; a few unrelated words make a good one": {code: user.bad_password, zh: "应为 %d 到 %d 个字符；几个互不相关的词就是不错的密码"}
"must be up to %d bytes of letters, digits and ._@+'-, and begin with a letter or a digit": {code: user.bad_name, zh: "最多 %d 字节，只能包含字母、数字和 ._@+'-，且以字母或数字开头"}
"must be the email address that the provider has, for a user of single sign-on": {code: user.name_not_email, zh: "单点登录用户的名称应为其在身份提供方的邮箱地址"}
"a user of single sign-on has none here; leave it out": {code: user.sso_has_no_password, zh: "单点登录用户在这里没有密码；请留空"}
"is taken, in this namespace or another; choose another name": {code: user.name_taken, zh: "已被此命名空间或其他命名空间的用户占用；请换一个名称"}
"there is nothing to change; give a role or a password": {code: user.nothing_to_change, zh: "没有要修改的内容；请提供角色或密码"}
"this namespace has no user %s; see them with: duly user list": {code: user.not_found, zh: "此命名空间没有用户 %s；可用 duly user list 查看"}
"this is the last admin token, and nobody could make another; first run: duly token create NAME --role admin": {code: token.last_admin, zh: "这是最后一个管理员令牌，吊销后将无人能再创建；请先运行 duly token create NAME --role admin"}
"an admin makes tokens, so no scope could hold one; choose viewer, producer or operator": {code: token.admin_with_scope, zh: "管理员可以创建令牌，授权范围对其不起作用；请选择 viewer、producer 或 operator"}
"an editor changes definitions, which no scoped token may; choose viewer, producer or operator": {code: token.editor_with_scope, zh: "编辑者要修改定义，而限定范围的令牌无权修改；请选择 viewer、producer 或 operator"}
"is empty; name at least one, or leave it out": {code: token.scope_empty, zh: "不能为空；请至少填写一个，或不填此项"}
"has more than %d names; give the token a namespace of its own instead": {code: token.scope_too_large, zh: "超过 %d 个名称；请改为给该令牌单独建一个命名空间"}
"there is no %s %s; define it first, or see those that exist with: duly get %s": {code: token.scope_unknown_name, zh: "%s %s 不存在；请先创建，或用 duly get %s 查看现有的"}
"must be 1 to %d bytes without control characters; name whoever will use the token": {code: token.bad_name, zh: "应为 1 到 %d 字节，且不含控制字符；请填写令牌使用者的名称"}
"there is no token %s; see them with: duly token list": {code: token.not_found, zh: "令牌 %s 不存在；可用 duly token list 查看"}
"%d tokens are named %s; revoke one by its id": {code: token.ambiguous_name, zh: "有 %d 个令牌名为 %s；请按 ID 吊销"}
"must be up to %d lower-case letters and digits, with single hyphens between them": {code: namespace.bad_name, zh: "最多 %d 个小写字母和数字，中间可用单个连字符"}
"the namespace %s exists, with another language or zone; change those with: duly namespace set --namespace %s": {code: namespace.exists, zh: "命名空间 %s 已存在，且语言或时区不同；可用 duly namespace set --namespace %s 修改"}
"or zone is required; give what is to change": {code: namespace.nothing_to_change, zh: "与 zone 至少填写一项；请提供要修改的内容"}
"must be en or zh": {code: field.unknown_language, zh: "应为 en 或 zh"}
"%s: there is no namespace %s; make it with: duly namespace create NAME": {code: namespace.not_found, zh: "%s：命名空间 %s 不存在；可用 duly namespace create NAME 创建"}
