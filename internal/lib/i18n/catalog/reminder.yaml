# Why a step ended.
"the reminder was planned anew": {code: reminder.replanned, zh: "提醒已重新规划"}
"its step was taken out of the plan": {code: reminder.step_removed, zh: "这一步已从规划中移除"}
"its reminder has been pruned": {code: reminder.pruned, zh: "所属提醒已被清理"}
"the reminder was marked %s by %s": {code: reminder.finished, zh: "提醒已被 %[2]s 标记为%[1]s"}
"the reminder is no longer for this person": {code: reminder.person_removed, zh: "此人已不是提醒对象"}
"snoozed until %s": {code: reminder.snoozed, zh: "已暂缓至 %s"}
"the reminder had been read": {code: reminder.already_read, zh: "提醒已被阅读"}
"it falls together with a later step": {code: reminder.falls_together, zh: "与后面一步的时间重合"}
"it falls together with step %s": {code: reminder.falls_together_with_step, zh: "与第 %s 步的时间重合"}
"its time had passed when the reminder was set": {code: reminder.passed_when_set, zh: "设置提醒时已过了这一步的时间"}
"its time had passed when the reminder was planned anew": {code: reminder.passed_when_replanned, zh: "重新规划时已过了这一步的时间"}
"the reminder was set after its due time": {code: reminder.set_after_due, zh: "设置提醒时已过到期时间"}
"the due time, or the next step, comes first": {code: reminder.fallback_too_late, zh: "到期时间或下一步更早到来"}
"held back by its policy's preview": {code: reminder.previewed, zh: "策略处于预览模式，未发送"}
"the contact %s has been deleted; bring it back with: duly rollback contact NAME": {code: reminder.contact_deleted, zh: "联系人 %s 已被删除；可用 duly rollback contact NAME 恢复"}
"the target %s has been deleted since the reminder was planned": {code: reminder.target_deleted, zh: "目标 %s 在提醒规划之后已被删除"}
"the message cannot be written as JSON: %s": {code: reminder.message_not_json, zh: "消息无法写成 JSON：%s"}
"the policy cannot be followed: %s": {code: reminder.policy_not_followed, zh: "无法按策略执行：%s"}
"its readers could not be checked again: %s": {code: reminder.readers_unchecked, zh: "无法再次核对可读人员：%s"}
"the built-in title was sent, since the template failed: %s": {code: reminder.title_template_failed, zh: "模板出错，已改用内置标题发送：%s"}
"the built-in body was sent, since the template failed: %s": {code: reminder.body_template_failed, zh: "模板出错，已改用内置正文发送：%s"}
"the step's other channel has made up for it": {code: reminder.made_up_for, zh: "这一步已由另一个渠道送达"}
"not replayed, since %s": {code: reminder.not_replayed, zh: "未重放，因为%s"}
"a later step takes its place": {code: reminder.overtaken, zh: "后面的一步已取代它"}

# Setting a reminder.
"%s is in the batch twice; keep one": {code: reminder.id_repeated, zh: "%s 在这一批中出现了两次；请只保留一个"}
"%s is also another item's; make it from the key": {code: reminder.id_of_another_item, zh: "%s 与另一个条目的重复；请用 key 来生成"}
"is required; name the policy whose steps it follows": {code: reminder.policy_required, zh: "必填；请指定此提醒所用的策略"}
"there is no policy %s; define it with duly apply, or see those that exist with: duly get policies": {code: reminder.unknown_policy, zh: "策略 %s 不存在；请用 duly apply 定义，或用 duly get policies 查看现有策略"}
"cannot be used by this node: %s": {code: reminder.policy_unusable, zh: "本节点无法使用：%s"}
"its calendar cannot be used: %s": {code: reminder.calendar_unusable, zh: "它的日历无法使用：%s"}
"is required; say when the thing is due": {code: reminder.due_required, zh: "必填；请填写到期时间"}
"is before 1970, or more than %d years ahead; check the year": {code: reminder.due_out_of_range, zh: "早于 1970 年，或在 %d 年以后；请检查年份"}
"must say what is due, in 1 to %d bytes without control characters": {code: reminder.bad_title, zh: "请写明到期事项，长度为 1 到 %d 字节，且不含控制字符"}
"must be an http or https URL of %d bytes at most, with spaces percent-encoded": {code: reminder.bad_url, zh: "必须是 http 或 https URL，最长 %d 字节，空格须用百分号编码"}
"is over the limit of %d KiB; keep it elsewhere, and give a reference to it": {code: reminder.data_too_large, zh: "超过了 %d KiB 的上限；请把数据存放在别处，这里只填引用"}
"is required; list the contacts to remind, each a name or an object such as {\"addresses\": {\"email\": \"lin@example.com\"}}": {code: reminder.to_required, zh: "必填；请列出要提醒的联系人，每项是一个名称，或形如 {\"addresses\": {\"email\": \"lin@example.com\"}} 的对象"}
"is another person than the %s before; give each a name of their own, and the name that they share as display_name": {code: reminder.namesakes, zh: "与前面的 %s 不是同一个人；请为每人取不同的名称，并把相同的姓名填在 display_name 中"}
"there is no contact %s; define it, or describe the person here as an object": {code: reminder.unknown_contact, zh: "联系人 %s 不存在；请先定义，或在此处用对象描述此人"}
"%s has no zone, and the policy has times of day, quiet hours or a calendar; give the contact or the reminder a zone": {code: reminder.zone_required, zh: "%s 没有时区，而策略设有发送时刻、免打扰时段或日历；请为联系人或提醒设置时区"}
"would get more than %d messages in all; set a reminder for each group": {code: reminder.too_many_messages, zh: "消息总数将超过 %d 条；请把接收人分组，每组设置一个提醒"}
"is required; give a list of reminders": {code: reminder.batch_required, zh: "必填；请提供提醒列表"}
"has more than %d reminders; split the batch": {code: reminder.batch_too_long, zh: "超过了 %d 个提醒；请分批提交"}
"come to more than %d steps; split the batch": {code: reminder.batch_too_many_steps, zh: "合计超过 %d 个步骤；请分批提交"}
"the policy %s sends to the inbox, which nothing has ever read": "策略 %s 会把消息发到收件箱，而收件箱从未有人读取；请为它改用其他渠道"
"%s has no %s address that the target %s can use": "%[1]s 没有目标 %[3]s 可用的 %[2]s 地址"

# Acting on a reminder.
"there is no reminder %s in this namespace; check the id, and that it has not been pruned": {code: reminder.not_found, zh: "此命名空间中没有提醒 %s；请检查 id，并确认它未被清理"}
"the reminder %s was marked %s by %s; reopen it first": {code: reminder.not_open, zh: "提醒 %[1]s 已被 %[3]s 标记为%[2]s；请先重新打开"}
"the policy %s has been deleted; bring it back with: duly rollback policy %s": {code: reminder.policy_deleted, zh: "策略 %s 已被删除；可用 duly rollback policy %s 恢复"}
"%s is not among the reminder's recipients; give a name that its steps show": {code: reminder.not_a_recipient, zh: "%s 不是此提醒的接收人；请填写其步骤中显示的名称"}
"cannot stand beside until; give one of the two": {code: reminder.snooze_for_and_until, zh: "不能与 until 同时使用；请二选一"}
"must end in the coming year; to stop the reminder for good, cancel it": {code: reminder.snooze_out_of_range, zh: "必须在未来一年内结束；如需永久停止，请取消提醒"}
"%s has snoozed this reminder %d times; finish it, or move its due time": {code: reminder.too_many_snoozes, zh: "%s 已暂缓此提醒 %d 次；请完成它，或修改到期时间"}
"may list %d messages at most; split the list": {code: reminder.too_many_ids, zh: "最多可列出 %d 条消息；请分批提交"}
"the task %s is a step of the reminder %s, and cannot be edited; snooze the reminder, or change it with duly reminder set or PUT /v1/reminders/{id}": {code: reminder.step_not_editable, zh: "任务 %s 是提醒 %s 的一个步骤，不能单独编辑；请暂缓该提醒，或用 duly reminder set 或 PUT /v1/reminders/{id} 修改它"}
"it is a step of the reminder %s, which can be changed, snoozed or reopened": {code: reminder.step_remedy, zh: "它是提醒 %s 的一个步骤，可以修改、暂缓或重新打开该提醒"}

# Links.
"this link is not valid; check that all of it was copied": {code: link.invalid, zh: "链接无效；请确认已完整复制"}
"this link has expired; use the one in a newer message": {code: link.expired, zh: "链接已过期；请使用最新消息中的链接"}
"the reminder has a new due time, and this link was for an earlier one; use the one in a newer message": {code: link.outdated, zh: "提醒的到期时间已变更，此链接针对的是原来的到期时间；请使用最新消息中的链接"}
"the reminder is no longer for the person who got this link": {code: link.not_theirs, zh: "收到此链接的人已不是提醒对象"}
"that snooze is not on offer; load the page again": {code: link.snooze_not_offered, zh: "所选的暂缓时长已不可用；请刷新页面"}

# Deleting a contact.
"the contact %s is on open reminders, %d in all; hand them to someone else with hand_to (--hand-to), or cancel them with cancel_reminders (--cancel-reminders)": {code: contact.has_reminders, zh: "联系人 %s 还有 %d 个未完成的提醒；请转交给其他人，或取消这些提醒（分别使用 hand_to 或 --hand-to、cancel_reminders 或 --cancel-reminders）"}
"cannot stand beside hand_to; give one of the two": {code: contact.hand_to_and_cancel, zh: "不能与 hand_to 同时使用；请二选一"}
"must be one person": {code: contact.heir_not_one, zh: "只能填写一个人"}
"there is no contact %s; name another, or give an address": {code: contact.heir_unknown, zh: "联系人 %s 不存在；请填写其他联系人，或填写邮箱、手机号"}
"is the contact who is being deleted; name someone else": {code: contact.heir_is_leaver, zh: "不能转交给要删除的联系人本人；请填写其他人"}
"reminders handed to %s: %d": {code: contact.reminders_handed_over, zh: "转交给 %s 的提醒：%d 个"}
"reminders changed: %d; cancelled: %d": {code: contact.reminders_released, zh: "已修改的提醒：%d 个；已取消：%d 个"}

# Policies.
"must be a time of day from 00:00 to 23:59, such as \"09:00\"": {code: policy.bad_time_of_day, zh: "必须是 00:00 到 23:59 之间的时刻，例如 \"09:00\""}
"must be two different times of day, such as \"22:00-08:00\"": {code: policy.bad_quiet_hours, zh: "必须是两个不同的时刻，例如 \"22:00-08:00\""}
"is required; name the target of the other channel": {code: policy.fallback_via_required, zh: "必填；请指定备用渠道的目标"}
"must be given, and be a day at most; try 5m": {code: policy.bad_digest_window, zh: "必填，且不能超过一天；可以试试 5m"}
"lies in the quiet hours, %s; change one of the two": {code: policy.step_in_quiet_hours, zh: "落在免打扰时段 %s 内；请修改其中之一"}
"has the time of steps[%d]; a step has one channel, so give the other as the fallback": {code: policy.steps_at_same_time, zh: "与 steps[%d] 的时间相同；每一步只有一个渠道，请把另一个设为备用渠道"}
"must send from 1 to %d messages, repeats included; one step is like {before: 1d}": {code: policy.bad_message_count, zh: "必须发送 1 到 %d 条消息（含重复）；一个步骤形如 {before: 1d}"}
"give either before or overdue, such as 1d": {code: policy.before_or_overdue, zh: "请填写 before 或 overdue 之一，例如 1d"}
"only an overdue step repeats; write each step before the due time on its own": {code: policy.only_overdue_repeats, zh: "只有逾期步骤可以重复；到期前的步骤请逐个添加"}
"is required with every; say how often it is sent in all": {code: policy.times_required, zh: "设置了 every 时必填；请填写总共发送几次"}
"is required with times; say how far apart the repeats are": {code: policy.every_required, zh: "设置了 times 时必填；请填写重复的间隔"}
"must be whole days in a step that has a time of day; change it, or remove at": {code: policy.every_not_whole_days, zh: "步骤设有发送时刻时必须是整天数；请修改，或去掉 at"}
"lies more than ten years from the due time; check its units": {code: policy.step_too_far, zh: "距到期时间超过十年；请检查单位"}
"may name only secrets whose names begin with GUARD, since editors can change a policy; rename the secret": {code: policy.guard_secret_name, zh: "编辑者可以修改策略，因此只能引用名称以 GUARD 开头的密钥；请重命名该密钥"}
"must be a secret such as ${secret.GUARD_PROXY}, since editors can change a policy and may not choose the server's way out; put the proxy's URL, or none, in that secret": {code: policy.guard_proxy, zh: "必须是形如 ${secret.GUARD_PROXY} 的密钥，因为编辑者可以修改策略，但不能选择服务器的出口；请把代理的 URL 或 none 写入该密钥"}
"add or change a guard that has a query": {code: policy.guard_with_query, zh: "添加或修改带有查询的发送前检查"}
"Policy %s still has %d steps waiting; let them finish, or withdraw them with: duly task cancel --policy %s": {code: policy.has_waiting_steps, zh: "策略 %s 还有 %d 个步骤在等待；请等它们结束，或用 duly task cancel --policy %s 撤回"}
"must be a policy's definition, with its steps": {code: policy.trial_not_a_policy, zh: "必须是包含步骤的策略定义"}

# What the funnel calls a step.
"step|before %s": {code: funnel.before, zh: "到期前 %s"}
"step|before %s at %s": {code: funnel.before_at, zh: "到期前 %s 的 %s"}
"step|overdue %s": {code: funnel.overdue, zh: "逾期 %s"}
"step|overdue %s at %s": {code: funnel.overdue_at, zh: "逾期 %s 的 %s"}
"after a snooze": {code: funnel.after_snooze, zh: "暂缓后的提醒"}
"no longer in the policy": {code: funnel.removed_step, zh: "已从策略中移除"}
