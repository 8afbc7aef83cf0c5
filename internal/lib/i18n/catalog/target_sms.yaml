"the signature name is barred, or not ready for use; see its state in the console, and check sign_name": {code: aliyun_sms.sign_name_unusable, zh: "签名被禁用或尚不可用；请在阿里云控制台查看其状态，并检查 sign_name"}
"the account is unknown, frozen or in trouble; check access_key_id, and ask Aliyun's support": {code: aliyun_sms.bad_account, zh: "账号不存在、被冻结或状态异常；请检查 access_key_id，并联系阿里云客服"}
"the account has not turned the SMS service on; do so in the console": {code: aliyun_sms.not_turned_on, zh: "该账号尚未开通短信服务；请在阿里云控制台开通"}
"a value does not suit its variable's type; compare params with the types that the template was approved with": {code: aliyun_sms.variable_type, zh: "有变量的值与其类型不符；请对照模板审核时的变量类型检查 params"}
"the service had a passing fault": {code: aliyun_sms.system_error, zh: "服务出现临时故障"}
"the service's gateway had a passing fault": {code: aliyun_sms.gateway_error, zh: "服务的网关出现临时故障"}
"the service is unavailable": {code: aliyun_sms.unavailable, zh: "服务不可用"}
"too many calls; lower the target's rate": {code: aliyun_sms.too_fast, zh: "调用过于频繁；请调低目标的 rate"}
"the account's daily cap is reached; raise it in the console": {code: aliyun_sms.daily_cap, zh: "已达账号的每日发送上限；请在阿里云控制台调高"}
"the account's monthly cap is reached; raise it in the console": {code: aliyun_sms.monthly_cap, zh: "已达账号的每月发送上限；请在阿里云控制台调高"}
"this number has had its share of messages; send it fewer, as with a digest": {code: aliyun_sms.number_limit, zh: "该号码收到的短信已达上限；请减少发给它的消息，例如改用汇总"}
"the AccessKey is unknown; check access_key_id": {code: aliyun_sms.unknown_key, zh: "AccessKey 不存在；请检查 access_key_id"}
"the signature was rejected; check access_key_secret and base_url": {code: aliyun_sms.bad_signature, zh: "请求签名未通过校验；请检查 access_key_secret 和 base_url"}
"this node's clock is more than 15 minutes out; set it": {code: aliyun_sms.clock_wrong, zh: "本节点的时钟偏差超过 15 分钟；请校准"}
"the AccessKey lacks a permission; grant it dysms:SendSms and dysms:QuerySendDetails": {code: aliyun_sms.no_permission, zh: "AccessKey 缺少权限；请为它授予 dysms:SendSms 和 dysms:QuerySendDetails"}
"the account is suspended; top it up": {code: aliyun_sms.suspended, zh: "账号已停机；请充值"}
"the account's balance is too low; top it up": {code: aliyun_sms.low_balance, zh: "账号余额不足；请充值"}
"the signature name is not approved; check sign_name": {code: aliyun_sms.sign_name_not_approved, zh: "签名未通过审核；请检查 sign_name"}
"the template is not approved; check template_code": {code: aliyun_sms.template_not_approved, zh: "模板未通过审核；请检查 template_code"}
"this node's address may not call the service; send from the mainland": {code: aliyun_sms.address_denied, zh: "本节点的地址不能调用该服务；请从中国大陆发送"}
"the signature name is not approved for this type of template; check sign_name and template_code": {code: aliyun_sms.sign_name_mismatch, zh: "该签名未获准用于此类模板；请检查 sign_name 和 template_code"}
"a test signature goes only with a test template; check sign_name and template_code": {code: aliyun_sms.test_sign_name, zh: "测试签名只能搭配测试模板；请检查 sign_name 和 template_code"}
"the template is for numbers outside the mainland; use a target with a mainland template": {code: aliyun_sms.foreign_template, zh: "该模板仅用于中国大陆以外的号码；请改用配置了国内模板的目标"}
"a test template goes only to the numbers that are bound to it; bind this one in the console": {code: aliyun_sms.test_number, zh: "测试模板只能发往已绑定的号码；请在阿里云控制台绑定该号码"}
"a parameter has the wrong form; check the contact's phone, and params": {code: aliyun_sms.bad_parameter, zh: "有参数的格式不正确；请检查联系人的手机号和 params"}
"the text has a character that cannot be sent, such as an emoji; reword it": {code: aliyun_sms.unsupported_character, zh: "内容含有无法发送的字符，如表情符号；请修改措辞"}
"a variable of the template has no value; check params": {code: aliyun_sms.missing_variable, zh: "模板中有变量没有值；请检查 params"}
"the variables were not understood; check params": {code: aliyun_sms.unreadable_variables, zh: "服务无法解析模板变量；请检查 params"}
"a variable is too long; lower max_param_length, or leave the link out": {code: aliyun_sms.variable_too_long, zh: "有变量过长；请调低 max_param_length，或不要带链接"}
"a variable holds a URL; put its fixed part in the template, and pass payload.link_token": {code: aliyun_sms.url_in_variable, zh: "有变量含有 URL；请把它的固定部分写进模板，并传入 payload.link_token"}
"the text is not allowed; reword it": {code: aliyun_sms.text_not_allowed, zh: "内容不允许发送；请修改措辞"}
"the number or a word is blocked; use another channel": {code: aliyun_sms.blocked, zh: "号码或某个词被拦截；请改用其他渠道"}
"%s is not one phone number; give 11 digits for the mainland, or + and a country code": {code: aliyun_sms.not_a_number, zh: "%s 不是单个手机号；中国大陆号码请填写 11 位数字，其他号码请以 + 和国家代码开头"}
"%s could reach a stranger, since without its + it is a mainland number; use another channel for it": {code: aliyun_sms.ambiguous_number, zh: "%s 去掉 + 后是一个中国大陆号码，可能会发给陌生人；请为它改用其他渠道"}
"must be 2 or more; leave it out for %d": {code: aliyun_sms.bad_max_length, zh: "不能小于 2；不填则为 %d"}
"reads payload.%s, which no message has; use %s": {code: aliyun_sms.unknown_field, zh: "读取了 payload.%s，但消息没有这个字段；请用 %s"}
"the service has no record of the message, which does not prove that it was not sent": {code: aliyun_sms.no_record, zh: "服务商没有该消息的记录，但这不能证明它没有发出"}
"the number has too many records to search; look the delivery id up in the vendor's console": {code: aliyun_sms.too_many_records, zh: "该号码的记录过多，无法查完；请在服务商的控制台按投递 ID 查找"}
"the service has the message on record": {code: aliyun_sms.on_record, zh: "服务商有该消息的记录"}
"the service took the message, and could not deliver it (%s); check the number": {code: aliyun_sms.undelivered, zh: "服务商已接收该消息，但未能送达（%s）；请检查号码"}
"goes only with params; give the template's variables there, or remove it": {code: aliyun_sms.max_length_unused, zh: "只能与 params 一起使用；请在 params 中填写模板的变量，或删除此项"}
"is required; give the id of a RAM user's AccessKey": {code: aliyun_sms.key_id_required, zh: "必填；请填写 RAM 用户的 AccessKey ID"}
"is required; give that AccessKey's secret": {code: aliyun_sms.key_secret_required, zh: "必填；请填写该 AccessKey 的 Secret"}
"is required; give an approved signature name": {code: aliyun_sms.sign_name_required, zh: "必填；请填写已通过审核的签名名称"}
"is required; give an approved template's code, such as SMS_123456789": {code: aliyun_sms.template_required, zh: "必填；请填写已通过审核的模板 CODE，如 SMS_123456789"}

"the recipient has opted out; use another channel": {code: sms.opted_out, zh: "接收人已退订；请改用其他渠道"}
"the number is not valid; correct the contact's phone": {code: sms.invalid_number, zh: "号码无效；请更正联系人的手机号"}
"the receipt could not be asked for: %s": {code: sms.receipt_not_asked, zh: "无法查询回执：%s"}
"the receipt could not be read: %s": {code: sms.receipt_unreadable, zh: "无法读取回执：%s"}

"the account cannot send from this number; check from": {code: twilio.bad_sender, zh: "该账号不能用这个号码发送；请检查 from"}
"the messaging service is unknown, or has no sender; check messaging_service_sid, and its pool of senders": {code: twilio.bad_service, zh: "Messaging Service 不存在，或没有发送号码；请检查 messaging_service_sid 及其号码池"}
"too many requests at once; lower the target's concurrency": {code: twilio.too_many_at_once, zh: "同时发出的请求过多；请调低目标的 concurrency"}
"the messaging service takes no messages just now": {code: twilio.service_busy, zh: "Messaging Service 暂时不接收消息"}
"the sender's queue at Twilio is full; lower the target's rate": {code: twilio.queue_full, zh: "发送号码在 Twilio 的队列已满；请调低目标的 rate"}
"the account's daily limit is reached; ask Twilio to raise it": {code: twilio.daily_limit, zh: "已达账号的每日上限；请联系 Twilio 调高"}
"the login was rejected; check account_sid, and auth_token or the API key": {code: twilio.login_rejected, zh: "登录被拒绝；请检查 account_sid，以及 auth_token 或 API 密钥"}
"the account is not active; see Twilio's console": {code: twilio.inactive, zh: "账号未激活；请查看 Twilio 控制台"}
"Twilio does not know the account or the service; check account_sid, messaging_service_sid and base_url": {code: twilio.not_found, zh: "Twilio 找不到该账号或服务；请检查 account_sid、messaging_service_sid 和 base_url"}
"the messaging service's pool is too large to choose a sender from; give from": {code: twilio.pool_too_large, zh: "Messaging Service 的号码池过大，无法从中选择发送号码；请填写 from"}
"the number is not a mobile's; correct the contact's phone": {code: twilio.not_mobile, zh: "该号码不是手机号；请更正联系人的手机号"}
"the number is a landline's; correct the contact's phone": {code: twilio.landline, zh: "该号码是固定电话；请更正联系人的手机号"}
"the number is a short code; correct the contact's phone": {code: twilio.short_code, zh: "该号码是短号码；请更正联系人的手机号"}
"the number is the sender's own; correct the contact's phone": {code: twilio.own_number, zh: "该号码就是发送号码；请更正联系人的手机号"}
"the number is a premium service's; correct the contact's phone": {code: twilio.premium_number, zh: "该号码是付费服务号码；请更正联系人的手机号"}
"the account may not send to this region; enable it in Twilio's geo permissions": {code: twilio.region_denied, zh: "该账号不能向这个地区发送；请在 Twilio 的 Geo Permissions 中启用"}
"a trial account sends only to verified numbers; verify this one, or upgrade": {code: twilio.trial_account, zh: "试用账号只能向已验证的号码发送；请验证该号码，或升级账号"}
"this sender cannot reach the number; use another sender or channel": {code: twilio.unreachable, zh: "这个发送号码无法送达该号码；请改用其他发送号码或渠道"}
"the messaging service has no sender that can reach the number; add one, or use another channel": {code: twilio.no_suitable_sender, zh: "Messaging Service 中没有能送达该号码的发送号码；请添加一个，或改用其他渠道"}
"the message is too long; shorten it": {code: twilio.too_long, zh: "消息过长；请缩短"}
"the time of the send is not known, so it cannot be told from an earlier message": {code: twilio.send_time_unknown, zh: "不知道发送的时间，因此无法与更早的消息区分"}
"Twilio lists no such message, which does not prove that it was not sent": {code: twilio.no_record, zh: "Twilio 没有列出该消息，但这不能证明它没有发出"}
"Twilio took the message as %s, and marks it %s; look it up in the console": {code: twilio.undelivered, zh: "Twilio 已接收该消息（%s），并把它标记为 %s；请在 Twilio 控制台查看"}
"Twilio has the message on record": {code: twilio.on_record, zh: "Twilio 有该消息的记录"}
"the number has too many messages to search; look in Twilio's console": {code: twilio.too_many_records, zh: "该号码的消息过多，无法查完；请在 Twilio 控制台查找"}
"must be AC and 32 hexadecimal digits; copy it from Twilio's console": {code: twilio.bad_account_sid, zh: "应为 AC 加 32 位十六进制数字；请从 Twilio 控制台复制"}
"is required; give one of the account's numbers, or else messaging_service_sid": {code: twilio.from_required, zh: "必填；请填写该账号的一个号码，或改填 messaging_service_sid"}
"must be a duration from 1s to 10h, such as 30m": {code: twilio.bad_valid_for, zh: "应为 1s 到 10h 之间的时长，如 30m"}
"is given beside an API key; remove one of them": {code: twilio.token_and_key, zh: "与 API 密钥同时填写了；请删除其中之一"}
"is required; give it, or else api_key_sid and api_key_secret": {code: twilio.token_required, zh: "必填；请填写此项，或改填 api_key_sid 和 api_key_secret"}
"is required with api_key_secret": {code: twilio.key_sid_required, zh: "填了 api_key_secret 就必须填写"}
"is required with api_key_sid": {code: twilio.key_secret_required, zh: "填了 api_key_sid 就必须填写"}
"%s is not one phone number with its country code; give one such as +14155550100": {code: twilio.not_a_number, zh: "%s 不是带国家代码的单个手机号；请写成 +14155550100 这样的形式"}
