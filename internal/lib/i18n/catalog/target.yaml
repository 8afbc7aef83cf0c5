# A target's settings.
"uses run.%s, which no run has; use %s": {code: target.unknown_run_field, zh: "用到了 run.%s，但运行没有这个字段；请用 %s"}
"may have {{ }} only in its path and query, so that no task picks the host; write it like https://example.com/jobs/{{ payload.job }}, and make a target for each host": {code: target.template_in_host, zh: "只能在路径和查询参数中使用 {{ }}，以免由任务决定主机；请写成 https://example.com/jobs/{{ payload.job }}，并为每个主机各建一个目标"}
"cannot be a template, so that no task picks the host; make a target for each host": {code: target.template_in_host_header, zh: "不能使用模板，以免由任务决定主机；请为每个主机各建一个目标"}
"is required; name the target of the task that follows": {code: target.follow_up_target_required, zh: "必填；请填写后续任务的目标"}
"has no use, since a %s webhook takes no signature and its key is part of url; leave it out, and write the key in url as ${secret.NAME}": {code: target.takes_no_secret, zh: "用不到：%s 的 webhook 不使用签名，其密钥是 url 的一部分；请去掉此项，并在 url 中把密钥写成 ${secret.NAME}"}
"must be a number and a unit, like 100/s, 20/m or 1000/h": {code: target.rate_without_unit, zh: "应为数字加单位，如 100/s、20/m 或 1000/h"}
"must be true, false, or a condition in quotes": {code: target.not_a_condition, zh: "应为 true、false 或加引号的条件"}
"is required; say how long the receiver has, such as 1h": {code: target.completion_within_required, zh: "必填；请填写接收方回报完成的时限，如 1h"}
"is only for an http target, whose receiver can answer 202 and call back; a target of the type %s is done when its send is, so remove it": {code: target.completion_unused, zh: "只适用于 http 目标，其接收方可先返回 202 再回报完成；%s 类型的目标发送完即告完成，请去掉此项"}
"is longer than retry.max_backoff, and so would never be waited; shorten it, or raise that": {code: target.backoff_over_max, zh: "比 retry.max_backoff 还长，因此不会生效；请缩短它，或调大 retry.max_backoff"}
"and headers cannot be given with source and query; choose one kind of guard": {code: guard.two_kinds, zh: "与 headers 不能和 source、query 同时填写；请只选一种发送前检查"}
"is only for a guard with a url; remove it": {code: guard.proxy_unused, zh: "只适用于使用 url 的发送前检查；请去掉此项"}
"is only for a guard with a url; give it to the source instead": {code: guard.tls_unused, zh: "只适用于使用 url 的发送前检查；请改在数据源中设置"}
"is required with query; name an SQL source": {code: guard.source_required, zh: "填了 query 就必须填写；请填写一个 SQL 数据源"}
"binds :%s, which is unknown; use %s": {code: guard.unknown_binding, zh: "绑定了未知的 :%s；请用 %s"}

# What a guard answers.
"the guard cannot be asked: %s": {code: guard.cannot_be_asked, zh: "无法进行发送前检查：%s"}
"the guard: %s": {code: guard.declined, zh: "发送前检查：%s"}
"the guard failed: %s": {code: guard.failed, zh: "发送前检查失败：%s"}
"the guard said no": {code: guard.said_no, zh: "发送前检查表示无需发送"}
"the guard said no: %s": {code: guard.said_no_because, zh: "发送前检查表示无需发送：%s"}
"%s, but the receiver reports a failure: %s": {code: delivery.receiver_reports_failure, zh: "%s，但接收方报告失败：%s"}
"it must answer {\"proceed\": true} or {\"proceed\": false}, not:": {code: guard.empty_answer, zh: "应答必须是 {\"proceed\": true} 或 {\"proceed\": false}，而实际为空"}
"it must answer {\"proceed\": true} or {\"proceed\": false}, not: %s": {code: guard.bad_answer, zh: "应答必须是 {\"proceed\": true} 或 {\"proceed\": false}，而实际为：%s"}
"its query %w": {code: guard.query_unfit, zh: "查询%w"}
"its query: %w": {code: guard.query_failed, zh: "查询：%w"}
"its query selected no row": {code: guard.no_row, zh: "查询没有返回任何行"}

# What any sender may report.
"the sender crashed: %v": {code: delivery.sender_crashed, zh: "发送程序崩溃：%v"}
"%s cannot be made for this task: %w": {code: delivery.setting_unfit, zh: "无法为此任务生成 %s：%w"}
"it would hold a control character; use urlEncode": {code: delivery.control_character, zh: "其中会含有控制字符；请使用 urlEncode"}
"timed out while connecting": {code: delivery.connect_timed_out, zh: "连接超时"}
"no answer: %s": {code: delivery.no_answer, zh: "没有应答：%s"}
"not sent: %s": {code: delivery.not_sent, zh: "未发出：%s"}
"then[%d].payload failed, so this task has none: %w": {code: follow_up.payload_failed, zh: "then[%d].payload 计算失败，因此该任务没有载荷：%w"}
"then[%d].when failed, so this task may not be wanted: %w": {code: follow_up.condition_failed, zh: "then[%d].when 计算失败，因此该任务未必需要：%w"}
