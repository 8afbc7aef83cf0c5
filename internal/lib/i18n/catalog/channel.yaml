"channel|accepted": {code: channel.accepted, zh: "已接收"}
"the service gave an error; look its code up in the vendor's documentation": {code: channel.unlisted_error, zh: "服务返回了错误；请在服务商的文档中查询该错误码"}
"code %v": {code: channel.vendor_code, zh: "错误码 %v"}
"the message's link leaves this channel no room for its text; give a shorter url": {code: channel.link_too_long, zh: "消息的链接过长，该渠道已容不下正文；请使用更短的 url"}
"the contact could not be looked up: %s": {code: channel.contact_lookup_failed, zh: "无法查询联系人：%s"}
"the message's url must be an http or https URL, with spaces percent-encoded": {code: channel.bad_url, zh: "消息的 url 必须是 http 或 https 地址，其中的空格须经百分号编码"}
"the payload is not a message; give {\"title\": TEXT, \"body\": TEXT}, and as text any url and to": {code: channel.not_a_message, zh: "载荷不是消息；请写成 {\"title\": 文本, \"body\": 文本}，如有 url 和 to 也须是文本"}
"the message names no recipient; give \"to\" in the payload": {code: channel.no_recipient, zh: "消息没有指定接收人；请在载荷中填写 \"to\""}
"no contact has the name %s, and it is no %s address; correct it, or define that contact": {code: channel.unknown_recipient, zh: "没有名为 %s 的联系人，它也不是 %s 地址；请更正，或新建该联系人"}
"%s has no %s address; give the contact addresses.%[2]s": {code: channel.no_address, zh: "%s 没有 %s 地址；请为该联系人填写 addresses.%[2]s"}
"check the target's URL: %s": {code: channel.check_url, zh: "请检查目标的 URL：%s"}
"%s, but the reply was cut off or is not the service's; check the target's URL": {code: channel.foreign_reply, zh: "%s，但响应不完整或并非来自该服务；请检查目标的 URL"}
"%s, but the reply was cut off or is not the service's; check the target's URL. It was: %s": {code: channel.foreign_reply_quoted, zh: "%s，但响应不完整或并非来自该服务；请检查目标的 URL。响应内容：%s"}
"the reply holds none; check base_url": {code: channel.token_not_in_reply, zh: "响应中没有访问令牌；请检查 base_url"}
"no access token: %s": {code: channel.no_token, zh: "未能获取访问令牌：%s"}
"For %s: ": "致 %s："
