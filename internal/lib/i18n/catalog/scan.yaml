# Scans: refusals, findings' reasons and errors, and why a run stopped.
"the task %s is a digest of the %s, and is worded from its findings, so its payload cannot be edited; change the scan instead": {code: scan.digest_not_editable, zh: "任务 %s 是 %s 的汇总消息，内容由扫描的发现生成，因此不能编辑载荷；请改为修改扫描"}
"names %s, which the query does not have": {code: scan.no_such_column, zh: "用到了 %s，但查询没有这一列"}
"names %s, which a file does not have": {code: scan.no_such_file_field, zh: "用到了 %s，但文件没有这个字段"}
"held back by its scan's preview": {code: scan.previewed, zh: "扫描处于预览模式，未发送"}
"its scan was edited, and its target then deleted": {code: scan.target_deleted, zh: "扫描被修改后，它原来的目标已被删除"}
"is required; name the source to read": {code: scan.source_required, zh: "必填；请填写要读取的数据源"}
"needs another name: a letter and then letters, digits or underscores, and not one that Duly gives": {code: scan.var_name_invalid, zh: "需要换一个名称：以字母开头，后跟字母、数字或下划线，且不能与 Duly 提供的变量重名"}
"is required with repeat.per level; give an expression that grades an item": {code: scan.level_required, zh: "repeat.per 为 level 时必填；请填写为条目分级的表达式"}
"must be one of: target, with any id and payload; reminder; digest": {code: scan.action_ambiguous, zh: "须且只能填写其中一种：target（可带 id 和 payload）、reminder 或 digest"}
"needs a recipient to check; give the action's payload a field to, or use a digest": {code: scan.readers_need_recipient, zh: "需要有可核对的接收人；请在动作的 payload 中加上 to 字段，或改用汇总消息"}
"does not go with a reminder, which follows its item and has its policy's steps; remove it": {code: scan.repeat_with_reminder, zh: "不能与提醒同用，提醒随条目更新，并按策略的步骤发送；请删除"}
"is required with readers, since a group's members cannot be checked; name the recipients": {code: scan.readers_need_to, zh: "设置了 readers 时必填，因为无法核对群成员；请填写接收人"}
"its row has not changed; after the upgrade its reminder's due time and title are only restated, and nothing is sent again": {code: scan.reminder_restated, zh: "该行没有变化；升级后仅改写提醒的到期时间和标题，不会重复发送"}
"its reminder needed no change": {code: scan.reminder_unchanged, zh: "提醒无需修改"}
"its task had been cancelled, and that cancel holds": {code: scan.cancel_holds, zh: "任务已被取消，且不会自动恢复"}
"its task had been delivered already": {code: scan.already_delivered, zh: "任务此前已送达"}
"a task with its id exists already": {code: scan.id_taken, zh: "已有相同 ID 的任务"}
"it is still owed for %s: %s; the next run tries again, and so does duly scan run %s --business-date %s": {code: scan.still_owed, zh: "%s 的处理仍未完成：%s；下次运行会重试，也可运行 duly scan run %s --business-date %s"}
"its key must be 1 to %d bytes of UTF-8 text without NUL, and is %.80q": {code: scan.key_invalid, zh: "条目的键应为 1 到 %d 字节、不含 NUL 的 UTF-8 文本，实际为 %.80q"}
"%s has a run under way; delete it once that has ended, which you see with: duly scan runs %s": {code: scan.run_under_way, zh: "%s 正在运行；请等运行结束后再删除，查看命令：duly scan runs %s"}
"the scan has been deleted by %s": {code: scan.deleted_by, zh: "扫描已被 %s 删除"}
"%s has got more work meanwhile; delete it again": {code: scan.more_work, zh: "%s 在此期间又产生了新的工作；请再删除一次"}
"its item could not be checked again: %s": {code: scan.recheck_failed, zh: "无法再次核对条目：%s"}
"its findings have been pruned": {code: scan.findings_pruned, zh: "它的发现记录已被清理"}
"the run's budget of time was used up": {code: scan.no_time_for_model, zh: "本次运行的时间预算已用完"}
"the model had failed too often in this run": {code: scan.model_failing, zh: "模型在本次运行中失败次数过多"}
"the prompt could not be made: %w": {code: scan.prompt_failed, zh: "无法生成提示词：%w"}
"the run's budget of %d tokens was used up": {code: scan.tokens_used_up, zh: "本次运行的 %d 个 token 预算已用完"}
"is required, and may be %d bytes at most; give the item's": {code: scan.key_required, zh: "必填，且不能超过 %d 字节；请填写条目的键"}
"its action is failing: %s": {code: scan.action_failing, zh: "动作执行失败，正在重试：%s"}
"its action failed: %s": {code: scan.action_failed, zh: "动作执行失败：%s"}
"its action had failed, and was then given up: %s": {code: scan.action_given_up, zh: "动作执行失败，随后已放弃：%s"}
"reading failed at page %d: %w": {code: scan.reading_failed, zh: "读取第 %d 页时失败：%w"}
"names %s, which no item has had (if it is optional, write %s)": {code: scan.field_never_seen, zh: "用到了 %s，但从未有条目含有它（若它可有可无，请写 %s）"}
"cannot be used: %s": {code: scan.source_unusable, zh: "无法使用：%s"}
"bounds a statement or a request, and reading files makes neither; bound the run with budget.time": {code: scan.timeout_with_files, zh: "用于限制单条语句或单个请求，而读取文件两者都没有；请用 budget.time 限制运行时间"}
"is required, since the rule depends on the time, and an item that nobody touches would never be read again; try 1d": {code: scan.full_every_required, zh: "必填，因为规则与时间有关，否则没人改动的条目永远不会被再次读取；可以填 1d"}
"the listing is too long to search; give the scan's request an item path": {code: scan.listing_too_long, zh: "列表太长，无法从中查找；请为扫描的 request 设置 item 路径"}
"names %s, which the scan does not define": {code: scan.name_undefined, zh: "用到了 %s，但扫描没有定义它"}
"compares change with %s, which it never is; use %s": {code: scan.no_such_change, zh: "把 change 与 %s 比较，但它不会是这个值；请用 %s"}
"fields|%s and %d more": {code: scan.more_names, zh: "%s，另有 %d 个"}
"fields|it has: %s": {code: scan.known_names, zh: "现有：%s"}
"fields|did you mean %s? It has: %s": {code: scan.nearest_name, zh: "是否想写 %s？现有：%s"}
"its item is finished, or gone": {code: scan.item_finished, zh: "对应的条目已完成或已不存在"}
"its item can no longer be read": {code: scan.item_unreadable, zh: "对应的条目已无法读取"}
"its item is now for someone else": {code: scan.item_reassigned, zh: "对应条目的接收人已变更"}
"the scan has been deleted": {code: scan.deleted, zh: "扫描已被删除"}
"%s may no longer read its item": {code: scan.not_a_reader, zh: "%s 已无权查看对应的条目"}
"withdrawn by its scan: %s": {code: scan.withdrawn, zh: "被扫描撤回：%s"}
"too much is owed for one run to look at": {code: scan.too_much_owed, zh: "待补的条目过多，一次运行处理不完"}
"it reached its budget of %d items; the next run goes on from there": {code: scan.item_budget_reached, zh: "已达到 %d 个条目的预算；下次运行会从这里继续"}
"it reached its budget of time, %s; the next run goes on from there": {code: scan.time_budget_reached, zh: "已达到 %s 的时间预算；下次运行会从这里继续"}
"the reading ended early": {code: scan.reading_ended_early, zh: "读取提前结束"}
"gives a name that is longer than %d bytes, or is not text": {code: scan.reader_name_invalid, zh: "给出的名称超过 %d 字节，或不是文本"}
"names nobody, since %s is empty for this item; fill that in at the source, or give a fallback with ??": {code: scan.recipient_empty, zh: "没有指定任何接收人，因为该条目的 %s 为空；请在数据源中补上，或用 ?? 给出默认接收人"}
"names several people, whom readers cannot check in one task; use a digest": {code: scan.several_recipients, zh: "指定了多个人，单个任务无法逐一核对 readers；请改用汇总消息"}
"names nobody": {code: scan.names_nobody, zh: "没有指定任何接收人"}
"is required, since %s writes to one person at a time; name the recipients": {code: scan.channel_needs_to, zh: "必填，因为%s 每次只发给一个人；请填写接收人"}
"has no %s address, which %s needs; give addresses.%[1]s": {code: scan.address_missing, zh: "缺少 %s 地址，而%s 需要它；请填写 addresses.%[1]s"}
"no run has read its readers yet; run the scan": {code: scan.readers_unread, zh: "还没有任何一次运行读取过它的 readers；请运行扫描"}
"is over the limit of %d KiB with its link; give a summary, and link to the rest": {code: scan.line_too_long, zh: "连同链接超过了 %d KiB 的上限；请只写摘要，其余内容用链接指向"}
"the item as a payload: %w": {code: scan.item_as_payload_failed, zh: "无法把条目用作载荷：%w"}
"it matched, and had not been acted on": {code: scan.first_match, zh: "命中规则，且尚未处理过"}
"its reminder follows it": {code: scan.reminder_follows, zh: "提醒随该条目更新"}
"this action takes the place of its reminder": {code: scan.replaces_reminder, zh: "此动作取代了原来的提醒"}
"it matched again, after it had stopped": {code: scan.matched_again, zh: "一度不再命中，现又重新命中"}
"it has changed": {code: scan.content_changed, zh: "内容有变化"}
"it is acted on in every run": {code: scan.every_run, zh: "每次运行都会处理"}
"item|it was added": {code: scan.item_added, zh: "条目是新增的"}
"item|it was changed": {code: scan.item_changed, zh: "条目已被修改"}
"item|it was deleted": {code: scan.item_deleted, zh: "条目已被删除"}
"item|it was hidden": {code: scan.item_hidden, zh: "条目已不可见"}
"it had not been acted on for %s": {code: scan.new_date, zh: "%s 尚未处理过"}
"its date %s had moved": {code: scan.date_moved, zh: "日期 %s 已变更"}
"its level is now %s": {code: scan.new_level, zh: "级别变为 %s"}
"%s had passed since it was last acted on": {code: scan.period_passed, zh: "距上次处理已过 %s"}
"it was cut short": {code: scan.run_cut_short, zh: "运行中断"}
"its node is shutting down": {code: scan.node_stopping, zh: "所在节点正在停机"}
"another node has taken the run over": {code: scan.run_taken_over, zh: "另一个节点已接管这次运行"}
"an earlier run has not ended": {code: scan.earlier_run_open, zh: "上一次运行尚未结束"}
"run|complete": {code: scan.run_complete, zh: "已全部读取"}
"a scan is run by a schedule, or with: duly scan run NAME": {code: scan.not_a_run, zh: "扫描由调度触发，或用此命令运行：duly scan run NAME"}
"%d of its shards have not started": {code: scan.shards_not_started, zh: "有 %d 个分片尚未开始"}
"shard %s: %s": {code: scan.shard_stopped, zh: "分片 %s：%s"}
"the scan cannot be read by this node: %w": {code: scan.unreadable, zh: "此节点无法解析该扫描：%w"}
"the scan no longer suits its source: %w": {code: scan.source_changed, zh: "扫描与它的数据源已不再匹配：%w"}
"it still matches, though its task %s was delivered at %s; send that again with duly task resend, or set repeat.per to item if items are meant to go on matching": {code: scan.matches_after_delivery, zh: "任务 %s 已于 %s 送达，但条目仍然命中规则；可用 duly task resend 重发，若条目本就会持续命中，请将 repeat.per 设为 item"}
"it still matches, though a program cancelled its task %s at %s, and that cancel holds; book the task anew with duly task add --replace, or confirm the cancel with duly task cancel": {code: scan.matches_after_cancel, zh: "任务 %s 已于 %s 被程序取消且不会自动恢复，但条目仍然命中规则；可用 duly task add --replace 重新安排，或用 duly task cancel 确认取消"}
"a scan's sightings cannot be read": {code: scan.sightings_unreadable, zh: "无法读取扫描记录的已见条目"}
"the listing is suddenly empty, which is suspect, so nothing is taken to be gone; check the source, and if it is right: duly scan run %s --full --accept-empty": {code: scan.listing_suspect, zh: "列表突然变空，情况可疑，因此不认定任何条目已消失；请检查数据源，如确实为空请运行：duly scan run %s --full --accept-empty"}
"it is no longer listed, and asking for it failed: %w": {code: scan.lookup_failed, zh: "列表中已没有它，单独查询也失败了：%w"}
"it still matched, and its task had not been delivered": {code: scan.task_undelivered, zh: "任务未送达，条目仍然命中规则"}
"its caller's task was failing, and has been given the item's values": {code: scan.callers_task_updated, zh: "调用方的任务执行失败，已改用条目的最新数据"}
"its action was failing, and has been rendered afresh": {code: scan.rendered_again, zh: "此前的动作执行失败，已按最新数据重新生成"}
"its last action had ended %s": {code: scan.last_action_missed, zh: "上次的动作%s"}
"it still matched after its task was %s": {code: scan.came_back, zh: "任务%s，但条目仍然命中规则"}
"it keeps coming back: its task %s is skipped or cancelled again and again, so the scan acts less and less often": {code: scan.keeps_coming_back, zh: "反复出现：任务 %s 一再被跳过或取消，扫描的处理间隔正逐次拉长"}
"its caller's task %s is failing: %s; mend the row and run the scan, or correct the task with duly task edit": {code: scan.callers_task_failing, zh: "调用方的任务 %s 执行失败，正在重试：%s；请修正该行后运行扫描，或用 duly task edit 修改任务"}
"is empty": {code: scan.id_empty, zh: "结果为空"}
"a dry run asks no model": {code: scan.dry_run_no_model, zh: "试运行不会询问模型"}
"a dry run stops after %d findings, or after %s": {code: scan.dry_run_limit, zh: "试运行在得到 %d 条发现或 %s 后停止"}
"must be a scan's definition": {code: scan.not_a_scan, zh: "应为扫描的定义"}
"its line had not been sent, and is now for someone else": {code: scan.line_reassigned, zh: "该条目尚未发出，且接收人已变更"}
"its digest had not been delivered": {code: scan.digest_undelivered, zh: "此前的汇总消息未送达"}
"does not go with a reminder; give the priority to its policy": {code: scan.priority_with_reminder, zh: "不能与提醒同用；请在提醒的策略中设置优先级"}
"does not go with a reminder; say what becomes of it with action.reminder.gone": {code: scan.recheck_with_reminder, zh: "不能与提醒同用；请用 action.reminder.gone 指定提醒的去向"}
"bind a value as :NAME, such as :business_date": {code: scan.bind_instead, zh: "请用 :名称 绑定值，如 :business_date"}
"match more files, and choose among them in when": {code: scan.match_more_files, zh: "请匹配更多文件，再用 when 筛选"}
"make a scan for each target": {code: scan.one_scan_per_target, zh: "请为每个目标各建一个扫描"}
"make a scan for each channel": {code: scan.one_scan_per_channel, zh: "请为每个渠道各建一个扫描"}
"name one model": {code: scan.name_one_model, zh: "请指定一个模型"}
"its fields: %w": {code: scan.fields_unencodable, zh: "无法保存它的字段：%w"}
"must be a date, such as 2027-03-01": {code: scan.date_invalid, zh: "应为日期，如 2027-03-01"}
"is required, since the scan uses the date and its schedules are in different zones (%s); give the scan one of them": {code: scan.zones_differ, zh: "必填，因为扫描用到了日期，而它的调度分属不同时区（%s）；请为扫描指定其中之一"}
"is required, since the scan uses the date; give one such as Asia/Shanghai to the scan, its source or its schedule": {code: scan.zone_required, zh: "必填，因为扫描用到了日期；请为扫描、它的数据源或调度设置时区，如 Asia/Shanghai"}
"asks the database for the date, and would get UTC's; write :today, which is the scan's": {code: scan.date_in_utc, zh: "向数据库询问日期，得到的会是 UTC 的日期；请改写为 :today，即扫描所在时区的日期"}
