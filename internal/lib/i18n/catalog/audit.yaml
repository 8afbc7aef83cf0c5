# The details of entries.
"audit|changed %s": {code: audit.fields_changed, zh: "字段：%s"}
"by a link, from %s": {code: audit.by_link, zh: "通过链接，来自 %s"}
"by password, from %s": {code: audit.by_password, zh: "通过密码，来自 %s"}
"by single sign-on, from %s": {code: audit.by_sso, zh: "通过单点登录，来自 %s"}
"wrong name or password, from %s": {code: audit.wrong_password, zh: "用户名或密码错误，来自 %s"}
"not let in by single sign-on, from %s": {code: audit.sso_refused, zh: "单点登录被拒绝，来自 %s"}
"audit|role %s to %s": {code: audit.role_changed, zh: "角色：%s → %s"}
"audit|password": {code: audit.password_changed, zh: "设置了新密码"}
# Refusals.
"must be user, token, link, contact, or token:ID with a token's id": {code: audit.bad_actor_filter, zh: "应为 user、token、link、contact，或 token:ID（ID 为令牌的 ID）"}
"actor|%s from %s": {code: actor.made_by, zh: "%[2]s生成的%[1]s"}
"value|user": 用户
"value|token": 令牌
"value|link": 登录链接
"value|contact": 联系人
