# Headlines.
"watchdog|the server does not answer": "服务器无响应"
"watchdog|the server answers with an error": "服务器返回错误"
"the watchdog is refused, and cannot see": "看门狗被拒绝访问，无法检查"
"the answer is not Duly's report of health": "收到的不是 Duly 的健康报告"
"watchdog|the store does not answer": "数据库无响应"
"the %s duty is stuck": "%s 已卡住"
"a run of %s never began": "定时任务 %s 未按时开始"
"the alert %s reaches nobody": "告警 %s 无法送达"

# Messages.
"All is well at %s.": "%s 一切正常。"
"From the watchdog %s.": "来自看门狗 %s。"
"Duly is not well: %s": "Duly 异常：%s"
"Duly at %s was not well at %s.": "Duly（%s）在 %s 出现异常。"
"Duly at %s has not been well for %s, since %s.": "Duly（%s）异常已持续 %s，始于 %s。"
"- and %d more": "- 另有 %d 项"
"Duly is well again": "Duly 已恢复正常"
"Duly at %s was not well for %s, from %s to %s.": "Duly（%s）异常持续了 %s，从 %s 到 %s。"
"- cleared: %s": "- 已恢复：%s"
"See what was missed with: %s": "查看是否有遗漏：%s"
"Duly watchdog test": "Duly 看门狗测试"
"This is how you will hear of trouble with Duly at %s. Sent at %s.": "Duly（%s）出现异常时，您将通过此渠道收到通知。发送于 %s。"

# The faults that only a watchdog can see.
"watchdog|HTTP %d: %s": "HTTP %d：%s"
"the reply is not from Duly's API; check the server's URL and any proxy in between": {code: watchdog.not_duly, zh: "响应并非来自 Duly 的 API；请检查服务器的 URL 和中间的代理"}
"no answer came within %s; check its host and the network": "%s 内没有收到响应；请检查它的主机和网络"
"its certificate is from an unknown authority; give the watchdog that authority in the file that SSL_CERT_FILE names": "它的证书由未知的 CA 签发；请把该 CA 加入看门狗的 SSL_CERT_FILE 所指的文件"
"%s; check that it is running, and the network": "%s；请确认它在运行，并检查网络"
"%s. /readyz says that the server is up and reaches its store": "%s。/readyz 显示服务器在运行，且能访问存储"

# Faults of the file of routes.
"must be Target or Contact; the watchdog uses no other definitions": {code: watchdog.bad_kind, zh: "应为 Target 或 Contact；看门狗不使用其他定义"}
"an inbox is kept in the store, and the watchdog has none; use another message type, such as email or slack, or http": {code: watchdog.inbox_route, zh: "站内信保存在存储中，而看门狗没有存储；请改用其他消息类型（如 email 或 slack），或 http"}
"%s carries no messages; use a message type, such as email or slack, or http": {code: watchdog.route_not_a_channel, zh: "%s 不能发送消息；请使用消息类型（如 email 或 slack），或 http"}
