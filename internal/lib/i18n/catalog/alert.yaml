"value|Node": "节点"
"alert|%s %s": "%s %s"

# When an alert fires.
"alert|%s.": "%s。"
"alert|%s, for %s": "%s，持续 %s"
"alert|%s (except %s)": "%s（不含 %s）"
"subject|%s": "%s "
"alert|A target": "某个目标"
"alert|A schedule": "某个调度"
"alert|A scan": "某个扫描"
"alert|a task": "有任务"
"alert|over %.0f tasks": "有超过 %.0f 个任务"
"alert|a run": "有运行"
"alert|over %.0f runs": "有超过 %.0f 个运行"
"alert|a node": "有节点"
"alert|over %.0f nodes": "有超过 %.0f 个节点"
"%s has delivered under %s of what was expected in the last %s": "%[1]s最近 %[3]s的送达率低于 %[2]s"
"%s has %s due and not ended, apart from a passing flood that its rate will reach in time": "%s%s已到期但尚未结束（按 rate 能及时发完的一次性高峰不计）"
"%s has been over %s late, at the 99th percentile, in the last %s": "%[1]s最近 %[3]s的延迟 P99 超过 %[2]s"
"%s has missed %s in the last %s": "%[1]s最近 %[3]s%[2]s漏发"
"%s has %s overdue, or passed over in the last %s": "%s%s逾期，或在最近 %s被错过"
"%s is slow to complete a run, or items failed in its last": "%s迟迟没有完整运行，或上次运行有条目失败"
"%s has had no complete run for %s, or items failed in its last": "%s已有 %s没有完整运行，或上次运行有条目失败"
"A calendar in use lacks this year, or one that begins within %s": "使用中的日历缺少今年或 %s内开始的年份"
"Messages lie in an inbox that nothing has ever read (where others are read, a new one may wait %s)": "有消息留在从未被读取的站内信箱里（其他站内信箱有人读取时，新的站内信箱可等待 %s）"
"A node lacks the key to a secret in a definition": "有节点缺少解密定义中密钥所需的主密钥"
"The cluster has %s down or stuck": "集群中%s宕机或停滞"
"The database's clock has jumped by over %s in the last %s": "数据库时钟在最近 %[2]s内跳变超过 %[1]s"
"A node cannot read or write its store": "某个节点无法读写存储"

# What a firing says.
"alert|%s: %s.": "%s：%s。"
"%.0f ms": "%.0f 毫秒"
"alert|It is paused.": "该目标已暂停。"
"alert|It keeps failing, so only probes are sent.": "该目标持续失败，目前只发送探测请求。"
"alert|Its receiver has asked for a pause.": "接收方正在限流。"
"It is sending less than its rate allows.": "该目标的实际发送速度低于其 rate。"
"Tasks keep coming due faster than its rate allows.": "任务到期的速度持续高于该目标的 rate。"
"alert|Cause: %s": "原因：%s"
"%s delivered, below %s: %d of %d tasks expected in the last %s (%s)": "送达率 %s，低于 %s：最近 %[5]s应送达 %[4]d 个任务，已送达 %[3]d 个（%[6]s）"
"alert|%d overdue": "逾期未发 %d"
"alert|%d dead": "失败 %d"
"alert|%d expired": "过期 %d"
"alert|%d unconfirmed": "未确认 %d"
"at its rate, %d of its waiting tasks will expire before their turn": "按其 rate 发送，将有 %d 个等待中的任务在轮到之前过期"
"a backlog of %.0f, over %.0f": "积压 %.0f 个任务，超过 %.0f"
"%s; the oldest was due %s": "%s；最早的应于 %s 发出"
"the slowest 1%% of deliveries in the last %s were %s late or more, over %s": "最近 %s内最慢的 1%% 延迟达 %s，超过 %s"
"%.0f missed in the last %s (%s)": "最近 %[2]s内漏发 %.0[1]f 个任务（%[3]s）"
"it is not running as planned": "未按计划运行"
"of its runs, %s": "%s"
"alert|%d passed over": "%d 次运行被错过"
"alert|%d past the deadline": "%d 次运行超过时限"
"%s; the first was planned for %s": "%s；最早一次计划于 %s"
"%d of its items failed in its last run": "上一次运行中有 %d 个条目处理失败"
"no complete run for %s": "已有 %s没有完整运行"
"%s; the last ended %s": "%s；上一次结束于 %s"
"it does not cover %.0f, so only its weekly pattern holds in that year": "未覆盖 %.0f 年，该年只按每周规律判断工作日"
"messages lie in an inbox that nothing has ever read (%s)": "有消息留在从未被读取的站内信箱里（%s）"
"messages lie in %.0f inboxes that nothing has ever read (%s)": "有消息留在 %.0f 个从未被读取的站内信箱里（%s）"
"messages lie in %.0f inboxes that nothing has ever read (%s and others)": "有消息留在 %.0f 个从未被读取的站内信箱里（%s 等）"
"messages lie in %.0f or more inboxes that nothing has ever read (%s and others)": "有消息留在至少 %.0f 个从未被读取的站内信箱里（%s 等）"
"%s; the first came %s": "%s；最早一条于 %s送达"
"a node lacks the key to decrypt %s; bring that key back, or enter each again": "有节点缺少解密 %s 所需的主密钥；请找回该主密钥，或重新填写"
"it answers, but is stuck in: %s": "仍在响应，但以下工作已停滞：%s"
"it is down, and others have its work": "已宕机，其工作已由其他节点接管"
"%s; it was last seen %s": "%s；最后在线于 %s"
"its clock went back by %s, to %s": "时钟回拨了 %s，变为 %s"
"its clock went forward by %s, to %s": "时钟向前跳了 %s，变为 %s"
"it cannot use its store, so it takes no tasks and sends none": "无法使用存储，因此不能接收或发送任务"

# The rest of a message.
"[Firing] %s: %s": "【告警】%s：%s"
"[Cleared] %s: %s": "【恢复】%s：%s"
"alert|[Test] %s": "【测试】%s"
"alert|%s and %d more": "%s 及另外 %d 项"
"Cleared after %s. It was: %s": "已恢复，持续 %s。此前：%s"
"alert|Since: %s": "开始于：%s"
"alert|See: %s": "查看：%s"
"alert|Next: %s": "下一步：%s"
"alert|And %d more.": "另有 %d 项。"
"Runbook: %s": "处理手册：%s"
"This repeats every %s until the store is back.": "存储恢复前，每 %s 重复一次。"
"This repeats every %s until: %s": "每 %s 重复一次，确认后停止：%s"
"Nothing is wrong. Duly's alerts reach you by this route.": "一切正常。Duly 的告警可以通过此渠道送达。"

# Routes.
"it has no route, so nobody is being told": "没有通知渠道，因此不会通知任何人"
"a target of the type %s carries no messages; name a channel or an http target": {code: alert.route_refuses_messages, zh: "%s 类型的目标不能发送消息；请改用消息渠道或 http 目标"}
"%s needs a recipient, and none is named": {code: alert.no_recipient, zh: "%s 需要接收人，但没有指定"}
"%s has no %s address for %s": {code: alert.no_address, zh: "%[1]s 缺少 %[3]s 的 %[2]s 地址"}

# Refusals.
"the alert %s is not firing about %s; see what is with: duly status": {code: alert.subject_not_firing, zh: "告警 %s 当前没有针对 %s 触发；可用 duly status 查看正在触发的告警"}
"the alert %s is not firing; see what is with: duly status": {code: alert.not_firing, zh: "告警 %s 当前没有触发；可用 duly status 查看正在触发的告警"}
"the alert %s has no route; give it via, or route every alert with: duly alert route TARGET": {code: alert.no_route, zh: "告警 %s 没有通知渠道；请为它设置 via，或用 duly alert route TARGET 为所有告警设置渠道"}
"is required; give %s. To route every alert, name this one %s": {code: alert.metric_required, zh: "必填；请填写 %s。如需为所有告警设置渠道，请把此告警命名为 %s"}
"is required while the alert is paused; resume it first": {code: alert.metric_required_while_paused, zh: "告警暂停期间必填；请先恢复该告警"}
"%s has the type %s, which carries no messages; name a channel or an http target": {code: alert.route_not_a_channel, zh: "%s 的类型是 %s，不能发送消息；请改用消息渠道或 http 目标"}
"does nothing to an alert that has no metric; pause the others one by one": {code: alert.pause_without_metric, zh: "对没有 metric 的告警不起作用；请逐个暂停其他告警"}
"must be a ratio above 0 and up to 1, such as 0.95, or a percentage such as 95%%": {code: alert.bad_ratio, zh: "应为大于 0 且不超过 1 的比例（如 0.95），或百分比（如 95%%）"}
"must be a whole number from 0 up, without separators": {code: alert.bad_count, zh: "应为不小于 0 的整数，不带分隔符"}
"must be %s at most": {code: alert.window_too_long, zh: "不能超过 %s"}
"must be shorter than window, or what happened would leave the window before the alert fired": {code: alert.for_outlasts_window, zh: "应短于 window，否则告警触发之前，事件就已移出统计窗口"}
"needs a metric beside it; give metric, which is %s": {code: alert.field_needs_metric, zh: "须与 metric 一起使用；请填写 metric，可选 %s"}
"does not go with %s; leave it out": {code: alert.field_unused, zh: "不适用于 %s；请删除"}
"may have %d names at most": {code: alert.too_many_excepted, zh: "最多只能有 %d 个名称"}
"cannot stand beside %s; make an alert for each": {code: alert.two_scopes, zh: "不能与 %s 同时使用；请分别创建告警"}
"names the one %s that the alert watches, so it could never fire; leave it out": {code: alert.scope_excepted, zh: "排除了此告警唯一监控的 %s，告警将永远不会触发；请删除"}
"must be %d bytes at most, on one line": {code: alert.bad_line, zh: "不能超过 %d 字节，且不能换行"}
"must be an http or https URL of 2,048 bytes at most, with spaces percent-encoded": {code: alert.bad_runbook, zh: "应为不超过 2,048 字节的 http 或 https URL，空格须经百分号编码"}
"is the same as via, and would fail with it; name another target": {code: alert.fallback_same_as_via, zh: "与 via 相同，会一起失败；请填写另一个目标"}
