"email|Open": "查看详情"
"could not log in with the access token": {code: email.token_refused, zh: "无法用访问令牌登录"}
"the server does not offer XOAUTH2; check host, port and tls, or give password in place of oauth": {code: email.no_xoauth2, zh: "服务器不支持 XOAUTH2；请检查 host、port 和 tls，或用 password 代替 oauth"}
"the server takes tokens, and no passwords; give oauth in place of password": {code: email.only_tokens, zh: "服务器只接受令牌，不接受密码；请用 oauth 代替 password"}
"the server offers neither PLAIN nor LOGIN; check port and tls, or remove username and password": {code: email.no_login_method, zh: "服务器既不支持 PLAIN 也不支持 LOGIN；请检查 port 和 tls，或删除 username 和 password"}
"could not log in (check username and password): %w": {code: email.login_failed, zh: "无法登录（请检查 username 和 password）：%w"}
"the reply holds none; check oauth.token_url": {code: email.no_token_in_reply, zh: "响应中没有令牌；请检查 oauth.token_url"}
"the newest refresh token could not be read: %w": {code: email.refresh_token_unreadable, zh: "无法读取最新的刷新令牌：%w"}
"the new refresh token could not be stored: %w": {code: email.refresh_token_not_stored, zh: "无法保存新的刷新令牌：%w"}
"%s: no word of OAuth's; check oauth.token_url and oauth.proxy": {code: email.not_oauth, zh: "%s：这不是 OAuth 的响应；请检查 oauth.token_url 和 oauth.proxy"}
"Google does not take the key, or does not know the mailbox; check oauth.service_account, username and this node's clock": {code: email.google_key_refused, zh: "Google 不接受该密钥，或找不到该邮箱；请检查 oauth.service_account、username 和本节点的时钟"}
"the service account may not act for the mailbox; in Google's admin console, give it domain-wide delegation with the scope %s": {code: email.no_delegation, zh: "该服务账号无权代表这个邮箱；请在 Google 管理控制台为它授予全网域委派，范围为 %s"}
"the app's secret is wrong or has expired; make a new one, and put its value in oauth.client_secret": {code: email.bad_client_secret, zh: "应用的密钥有误或已过期；请新建一个，并把它的值填入 oauth.client_secret"}
"the refresh token has expired or was revoked; sign in again, and put the new one in oauth.refresh_token": {code: email.refresh_token_expired, zh: "刷新令牌已过期或被撤销；请重新登录，并把新令牌填入 oauth.refresh_token"}
"the provider refused the app; check oauth.client_id, its tenant and scope, and that an admin has consented": {code: email.app_refused, zh: "服务商拒绝了该应用；请检查 oauth.client_id 及其租户和范围，并确认管理员已同意授权"}
"check that username is the mailbox that the token is for, and that the scope %s was granted": {code: email.check_google_grant, zh: "请确认 username 就是令牌所属的邮箱，且已授予范围 %s"}
"check that username is the mailbox that the token is for, that SMTP.Send was granted, and that the mailbox has Authenticated SMTP on": {code: email.check_user_grant, zh: "请确认 username 就是令牌所属的邮箱、已授予 SMTP.Send，且该邮箱已开启 Authenticated SMTP"}
"grant the app SMTP.SendAsApp, register its service principal in Exchange with access to the mailbox, and turn Authenticated SMTP on for that": {code: email.check_app_grant, zh: "请为应用授予 SMTP.SendAsApp，在 Exchange 中注册它的服务主体并授予该邮箱的访问权限，再为该邮箱开启 Authenticated SMTP"}
"goes only with the provider google; give client_id and client_secret": {code: email.service_account_not_google, zh: "仅当 provider 为 google 时可用；请填写 client_id 和 client_secret"}
"takes the place of client_id, client_secret and refresh_token; give one or the other": {code: email.service_account_and_client, zh: "用于代替 client_id、client_secret 和 refresh_token；两种方式只能选一种"}
"is required for Google, with client_id and client_secret; or else give service_account": {code: email.refresh_token_required, zh: "使用 Google 时必须与 client_id、client_secret 一起填写；或改填 service_account"}
"is required; copy it from the app's registration": {code: email.client_id_required, zh: "必填；请从应用的注册信息中复制"}
"is required; give the value of one of the app's secrets": {code: email.client_secret_required, zh: "必填；请填写应用的某个密钥的值"}
"does nothing beside refresh_token, which has the scope that it was granted; remove it": {code: email.scope_unused, zh: "与 refresh_token 同用时不起作用，因为令牌的范围在授权时已经确定；请删除"}
"goes only with the provider microsoft, and not beside token_url, which names it; remove it": {code: email.tenant_unused, zh: "仅当 provider 为 microsoft 时可用，且不能与已包含租户的 token_url 同用；请删除"}
"must be the directory's id or its domain, such as example.onmicrosoft.com": {code: email.bad_tenant, zh: "应为目录的 ID 或域名，如 example.onmicrosoft.com"}
"is required; copy the directory's id from the app's registration": {code: email.tenant_required, zh: "必填；请从应用的注册信息中复制目录 ID"}
"must be an https URL without a password, since credentials are sent to it": {code: email.bad_token_url, zh: "应为不含密码的 https URL，因为凭据会发往该地址"}
"is given, but token_url asks for no TLS; begin that with https://": {code: email.tls_unused, zh: "已填写，但 token_url 没有使用 TLS；请让 token_url 以 https:// 开头"}
"must be the whole of the JSON key that Google gave; give its text or ${secret.NAME}, not a file's name": {code: email.bad_service_account, zh: "应为 Google 提供的完整 JSON 密钥；请填写其内容或 ${secret.NAME}，而不是文件名"}
"email|no answer %s": {code: email.no_answer, zh: "没有应答，%s"}
"timed out: %s": {code: email.timed_out, zh: "超时：%s"}
"the provider's limit on this sender is reached, so mail waits; lower rate": {code: email.too_fast, zh: "已达服务商对该发件人的限制，邮件正在等待；请调低 rate"}
"the server takes no passwords any more; give oauth in place of password": {code: email.passwords_off, zh: "服务器已不再接受密码；请用 oauth 代替 password"}
"Microsoft 365 has SMTP turned off; have an admin turn Authenticated SMTP on for this mailbox": {code: email.smtp_off, zh: "Microsoft 365 关闭了 SMTP；请让管理员为该邮箱开启 Authenticated SMTP"}
"the organisation's policy forbids this login; see the sign-in log in Entra, and use oauth, not password": {code: email.login_forbidden, zh: "组织的策略禁止这种登录；请查看 Entra 的登录日志，并用 oauth 代替 password"}
"Google does not take the account's own password; give oauth, or an app password": {code: email.needs_app_password, zh: "Google 不接受账号本身的密码；请填写 oauth，或使用应用专用密码"}
"the provider refused the login; turn SMTP on for the mailbox, and give its authorisation code as password": {code: email.needs_authorisation_code, zh: "服务商拒绝了登录；请为邮箱开启 SMTP，并把授权码填入 password"}
"the account may not send as this sender; check from and username": {code: email.sender_denied, zh: "该账号无权以这个发件人的名义发送；请检查 from 和 username"}
"Amazon SES has not verified the sender or, in its sandbox, the recipient; verify the address that it names": {code: email.address_not_verified, zh: "Amazon SES 尚未验证发件人，或在沙盒中尚未验证收件人；请验证它指出的地址"}
"the provider has barred this account from sending; have its admin lift that": {code: email.account_barred, zh: "服务商已禁止该账号发信；请让管理员解除限制"}
"the server does not relay for this client; check username and its login, or have the server allow this address": {code: email.relay_denied, zh: "服务器不为该客户端转发邮件；请检查 username 及其登录信息，或让服务器允许本地址"}
"the sender's own mailbox is full, so mail waits; empty its Sent Items": {code: email.sender_mailbox_full, zh: "发件人自己的邮箱已满，邮件正在等待；请清空它的“已发送邮件”"}
"the message is too large for the server; shorten it": {code: email.too_large, zh: "邮件超过服务器的大小限制；请缩短"}
"the recipient is getting too much mail, so this message waits": {code: email.recipient_rate, zh: "收件人收到的邮件过多，这封邮件正在等待"}
"the server asks for this message again later": {code: email.greylisted, zh: "服务器要求稍后重发这封邮件"}
"the server knows no such recipient; check the contact's email": {code: email.unknown_recipient, zh: "服务器找不到该收件人；请检查联系人的邮箱"}
"the sender's quota is used up, so mail waits until the provider takes it again; send less, or raise the quota": {code: email.quota_used_up, zh: "发件人的额度已用完，邮件将等到服务商重新接收为止；请减少发送，或提高额度"}
"the recipient's mailbox is full, so this message waits": {code: email.recipient_mailbox_full, zh: "收件人的邮箱已满，这封邮件正在等待"}
"the server gets too much at once from this sender, so mail waits; lower concurrency or rate": {code: email.too_many_at_once, zh: "服务器同时收到该发件人的请求过多，邮件正在等待；请调低 concurrency 或 rate"}
"%s is not one email address; give one such as ann@example.com, in ASCII before the @": {code: email.bad_address, zh: "%s 不是单个邮箱地址；请写成 ann@example.com 这样的形式，@ 之前只能用 ASCII 字符"}
"the message could not be written: %s": {code: email.not_written, zh: "无法生成邮件：%s"}
"no greeting (check that host, port, tls and ca suit the server): %w": {code: email.no_greeting, zh: "没有收到服务器的问候（请确认 host、port、tls 和 ca 与服务器相符）：%w"}
"the server does not offer STARTTLS, so nothing was sent; check port and tls": {code: email.no_starttls, zh: "服务器不支持 STARTTLS，因此没有发送；请检查 port 和 tls"}
"STARTTLS failed (check host and ca): %w": {code: email.starttls_failed, zh: "STARTTLS 失败（请检查 host 和 ca）：%w"}
"the sender was not taken (check from and username): %w": {code: email.sender_not_taken, zh: "发件人未被接受（请检查 from 和 username）：%w"}
"the recipient was not taken: %w": {code: email.recipient_not_taken, zh: "收件人未被接受：%w"}
"the message was not sent: %w": {code: email.not_sent, zh: "邮件没有发出：%w"}
"at the end of the message: %w": {code: email.at_end, zh: "在邮件结尾处：%w"}
"must be one address, such as duly@example.com or Reminders <duly@example.com>": {code: email.bad_from, zh: "应为单个地址，如 duly@example.com 或 Reminders <duly@example.com>"}
"must be one address, such as help@example.com": {code: email.bad_reply_to, zh: "应为单个地址，如 help@example.com"}
"must be the server's name alone, such as smtp.example.com; port and tls are settings of their own": {code: email.bad_host, zh: "只能填写服务器的名称，如 smtp.example.com；port 和 tls 是单独的设置"}
"must be from 1 to 65535": {code: email.bad_port, zh: "应在 1 到 65535 之间"}
"is not used beside oauth; remove one of them": {code: email.password_unused, zh: "与 oauth 同用时不起作用；请删除其中之一"}
"is none, so the access token would cross the network in clear; use starttls or implicit": {code: email.token_in_clear, zh: "为 none，访问令牌会以明文在网络上传输；请用 starttls 或 implicit"}
"is required with password": {code: email.username_required, zh: "填了 password 就必须填写"}
"is required with username; or else give oauth": {code: email.password_required, zh: "填了 username 就必须填写；或改填 oauth"}
"is none, so the password would cross the network in clear; use starttls or implicit, or remove username and password": {code: email.password_in_clear, zh: "为 none，密码会以明文在网络上传输；请用 starttls 或 implicit，或删除 username 和 password"}
"is given, but tls is none; use starttls or implicit, or remove ca": {code: email.ca_unused, zh: "已填写，但 tls 为 none；请用 starttls 或 implicit，或删除 ca"}

"%w (%s): %w": "%w（%s）：%w"
"%s (%s: %s)": "%s（%s：%s）"
