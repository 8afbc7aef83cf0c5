"the robot is blocked for ten minutes for sending too fast; lower rate, and let nothing else use the robot": {code: dingtalk.too_fast, zh: "机器人因发送过快被限流十分钟；请调低 rate，并且不要让其他程序使用该机器人"}
"DingTalk does not know the robot; copy its webhook into url again": {code: dingtalk.unknown_robot, zh: "钉钉找不到该机器人；请重新把它的 Webhook 地址复制到 url"}
"DingTalk could not read the request; check that nothing on the way changes it": {code: dingtalk.bad_request, zh: "钉钉无法解析该请求；请确认请求在途中没有被改动"}
"DingTalk does not allow the text or a link in it; reword the message": {code: dingtalk.text_not_allowed, zh: "钉钉不允许发送该内容或其中的链接；请修改消息的措辞"}
"DingTalk is busy": {code: dingtalk.busy, zh: "钉钉系统繁忙"}
"the organisation's quota of webhook calls is used up; raise it with DingTalk, or wait": {code: dingtalk.quota_used_up, zh: "组织的 Webhook 调用额度已用完；请向钉钉申请提额，或等待额度恢复"}
"the robot's security check failed; check secret, the server's clock, and the robot's keywords and allowed IP addresses": {code: dingtalk.security_check, zh: "未通过机器人的安全校验；请检查 secret、服务器的时钟，以及机器人的关键词和 IP 白名单"}
"the group has been dissolved; give the url of a robot in another": {code: dingtalk.group_dissolved, zh: "群已解散；请填写其他群中机器人的 url"}
"the message is too long for DingTalk; shorten it": {code: dingtalk.too_long, zh: "消息超过钉钉的长度限制；请缩短"}

"the robot is disabled; enable it in the group's settings": {code: chat.robot_disabled, zh: "机器人已停用；请在群设置中启用"}

"is required; copy it from the app's credentials page": {code: feishu.credential_required, zh: "必填；请从应用的“凭证与基础信息”页面复制"}
"no message id was kept for the send, so Feishu cannot be asked about it": {code: feishu.no_message_id, zh: "这次发送没有保存消息 ID，因此无法向飞书查询"}
"the reply names a reader, but no time at which they read; check base_url": {code: feishu.no_read_time, zh: "响应中有阅读者，却没有阅读时间；请检查 base_url"}
"%s is not a feishu address; give an open id, a union id, a user id, a chat id or an email address": {code: feishu.bad_address, zh: "%s 不是飞书地址；请填写 open id、union id、user id、chat id 或邮箱地址"}
"Feishu's rate limit was passed, or it is congested, as it may be on the hour and half hour": {code: feishu.too_fast, zh: "超过了飞书的频率限制，或飞书正处于拥堵，整点和半点时容易如此"}
"app_id or app_secret is wrong; copy both from the app's credentials page": {code: feishu.bad_credentials, zh: "app_id 或 app_secret 有误；请从应用的“凭证与基础信息”页面复制这两项"}
"the app lacks a permission; grant it in the developer console, and publish a new version": {code: feishu.no_permission, zh: "应用缺少权限；请在开发者后台开通，并发布新版本"}
"the app is disabled, or not installed for the company; enable it in the admin console": {code: feishu.app_disabled, zh: "应用已停用，或企业尚未安装；请在管理后台启用"}
"Feishu could not read the request; check the recipient's address, and that nothing on the way changes the request": {code: feishu.bad_request, zh: "飞书无法解析该请求；请检查接收人的地址，并确认请求在途中没有被改动"}
"Feishu does not know the recipient; check their feishu address, and mind that an open id is good for one app only": {code: feishu.unknown_recipient, zh: "飞书找不到该接收人；请检查其 feishu 地址，并注意 open id 只对一个应用有效"}
"Feishu does not know the bot; copy its webhook into url again": {code: feishu.unknown_bot, zh: "飞书找不到该机器人；请重新把它的 Webhook 地址复制到 url"}
"the signature does not match; check secret and the server's clock": {code: feishu.bad_signature, zh: "签名不匹配；请检查 secret 和服务器的时钟"}
"the bot does not allow this server; add the server's public IP address to the bot's list": {code: feishu.bot_denies_address, zh: "机器人不允许本服务器访问；请把服务器的公网 IP 加入机器人的白名单"}
"the message has none of the bot's keywords; put one in it, or use a signing secret instead": {code: feishu.no_keyword, zh: "消息不含机器人的任何关键词；请在消息中加入一个，或改用签名校验"}
"the app does not allow this server; add the server's public IP address to the app's list": {code: feishu.app_denies_address, zh: "应用不允许本服务器访问；请把服务器的公网 IP 加入应用的白名单"}
"the company's calls for this month are used up; raise its plan with Feishu, or wait": {code: feishu.quota_used_up, zh: "企业本月的调用额度已用完；请升级飞书的版本，或等待额度恢复"}
"Feishu got no access token; check that nothing on the way drops the Authorization header": {code: feishu.no_token, zh: "飞书没有收到访问令牌；请确认 Authorization 请求头在途中没有被丢弃"}
"Feishu is still sending the message": {code: feishu.still_sending, zh: "飞书仍在发送该消息"}
"the app has no bot; turn that feature on, and publish a new version": {code: feishu.no_bot, zh: "应用没有机器人；请开启机器人能力，并发布新版本"}
"the app may not write to this recipient or group; ask the group's owner or the company's admin": {code: feishu.may_not_write, zh: "应用无权向该接收人或群发送消息；请联系群主或企业管理员"}
"the app's bot is not in the group; add it": {code: feishu.bot_not_in_group, zh: "应用的机器人不在该群中；请把它加入群"}
"the app is not available to the recipient; add them to its scope": {code: feishu.out_of_scope, zh: "该应用对接收人不可用；请把接收人加入应用的可用范围"}
"the recipient has left the company; choose another": {code: feishu.recipient_left, zh: "接收人已离职；请换一个接收人"}
"the recipient has blocked the bot; ask them to allow its messages": {code: feishu.bot_blocked, zh: "接收人屏蔽了该机器人；请让对方允许接收它的消息"}
"the group has been dissolved; choose another": {code: feishu.group_dissolved, zh: "群已解散；请换一个群"}
"Feishu does not allow the text; reword the message": {code: feishu.text_not_allowed, zh: "飞书不允许发送该内容；请修改消息的措辞"}
"the message is too long for Feishu; shorten it": {code: feishu.too_long, zh: "消息超过飞书的长度限制；请缩短"}
"the company's data-leak filter stopped the message; take phone numbers and email addresses out of it": {code: feishu.data_leak_filter, zh: "消息被企业的数据防泄漏审查拦截；请去掉其中的手机号和邮箱地址"}
"Feishu tells who has read a message for seven days only": {code: feishu.read_state_expired, zh: "飞书只提供七天内消息的已读信息"}
"Feishu does not take the access token that it has just given: %s": {code: feishu.fresh_token_refused, zh: "飞书不接受它刚刚签发的访问令牌：%s"}

"the webhook is wrong or has been removed; make a new one, and put it in url": {code: slack.bad_webhook, zh: "Webhook 有误或已被删除；请新建一个，并填入 url"}
"the workspace is gone or disabled; give the url of a webhook in another": {code: slack.no_workspace, zh: "工作区已不存在或被停用；请填写其他工作区中 Webhook 的 url"}
"the workspace does not let this webhook post there; ask its admin, or choose another channel": {code: slack.forbidden, zh: "工作区不允许该 Webhook 在那里发消息；请联系管理员，或换一个频道"}
"Slack could not read the request; check that nothing on the way changes it": {code: slack.bad_request, zh: "Slack 无法解析该请求；请确认请求在途中没有被改动"}
"the webhook's channel is gone; make a webhook for another": {code: slack.channel_gone, zh: "Webhook 的频道已不存在；请为其他频道创建 Webhook"}
"the webhook's channel is archived; restore it, or make a webhook for another": {code: slack.channel_archived, zh: "Webhook 的频道已归档；请恢复该频道，或为其他频道创建 Webhook"}
"Slack does not know the user; check the contact's slack address, and that the webhook's own user is still there": {code: slack.unknown_user, zh: "Slack 找不到该用户；请检查联系人的 slack 地址，并确认 Webhook 所属的用户仍然存在"}

"is required; copy it from the company's page in WeCom's admin console": {code: wecom.corp_id_required, zh: "必填；请从企业微信管理后台的“我的企业”页面复制"}
"is required; give the number that the app's page calls AgentId": {code: wecom.agent_id_required, zh: "必填；请填写应用页面上的 AgentId"}
"is required; copy it from the app's page": {code: wecom.secret_required, zh: "必填；请从应用页面复制"}
"%s is not a wecom address; give one member's user id": {code: wecom.bad_address, zh: "%s 不是企业微信地址；请填写单个成员的账号（userid）"}
"WeCom does not take the access token that it has just given": {code: wecom.fresh_token_refused, zh: "企业微信不接受它刚刚签发的访问令牌"}
"agent_id is not that of the app whose secret this is; copy both from the app's page": {code: wecom.bad_agent_id, zh: "agent_id 与 secret 不属于同一个应用；请从应用页面复制这两项"}
"WeCom does not know the recipient, or the app is not visible to them; check their wecom address and the app's range": {code: wecom.unknown_recipient, zh: "企业微信找不到该接收人，或应用对其不可见；请检查其 wecom 地址和应用的可见范围"}
"WeCom could not read the request; check that nothing on the way changes it": {code: wecom.bad_request, zh: "企业微信无法解析该请求；请确认请求在途中没有被改动"}
"WeCom is busy": {code: wecom.busy, zh: "企业微信系统繁忙"}
"WeCom's rate limit was passed; lower rate": {code: wecom.too_fast, zh: "超过了企业微信的频率限制；请调低 rate"}
"WeCom got too many calls at once; lower concurrency": {code: wecom.too_many_at_once, zh: "企业微信同时收到的调用过多；请调低 concurrency"}
"secret is wrong; copy it from the app's page": {code: wecom.bad_secret, zh: "secret 有误；请从应用页面复制"}
"corp_id is wrong; copy it from the company's page": {code: wecom.bad_corp_id, zh: "corp_id 有误；请从“我的企业”页面复制"}
"WeCom got no access token; check the target's URL, and that nothing on the way drops the query": {code: wecom.no_token, zh: "企业微信没有收到访问令牌；请检查目标的 URL，并确认查询参数在途中没有被丢弃"}
"the app may not send messages; check its permissions": {code: wecom.no_permission, zh: "该应用无权发送消息；请检查它的权限"}
"the app does not trust this server; add the server's public IP address to the app's trusted list": {code: wecom.address_not_trusted, zh: "应用不信任本服务器；请把服务器的公网 IP 加入应用的企业可信 IP"}
"the webhook is wrong, or the robot was removed from its group; copy its webhook into url again": {code: wecom.bad_webhook, zh: "Webhook 地址有误，或机器人已被移出群；请重新把它的 Webhook 地址复制到 url"}
"the message is too long for WeCom; shorten it": {code: wecom.too_long, zh: "消息超过企业微信的长度限制；请缩短"}
"the recipient has no licence for the app; give them one in WeCom": {code: wecom.no_licence, zh: "接收人没有该应用的接口许可；请在企业微信中为其分配"}
