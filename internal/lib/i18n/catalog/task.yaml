# Why a task has ended.
"cancelled by %s": {code: task.cancelled, zh: "被 %s 取消"}
"the outcome of an earlier attempt is unknown, so it may have been delivered": {code: task.earlier_outcome_unknown, zh: "此前有一次尝试结果未知，因此可能已经送达"}
"dismissed by %s when it was %s: %s": {code: task.dismissed, zh: "被 %s 忽略，此前%s：%s"}
"resolved as %s by %s": {code: task.resolved, zh: "由 %[2]s 确认为%[1]s"}
"in one message with %s: %s": {code: task.ended_with_batch, zh: "与 %s 合并发送：%s"}
"it may have been sent, and its target or payload has since been changed": {code: task.changed_after_maybe_sent, zh: "可能已经发出，而此后它的目标或载荷被修改了"}
"it fell due before the restore at %s, so it may have been sent after the backup of %s": {code: task.maybe_sent_before_restore, zh: "它在 %s 恢复之前已到期，可能在 %s 备份之后已经发出"}
"its target was deleted while the task before it was being sent": {code: task.follow_up_target_deleted, zh: "前一个任务发送期间，它的目标已被删除"}
"erased, since its item can no longer be read": {code: task.erased, zh: "对应的条目已无法读取，内容已清除"}

# Why a task is still open.
"a failure was reported without attempt, and may be about an earlier one; it counts at %s, unless another report comes": {code: task.failure_deferred, zh: "收到的失败回报没有注明 attempt，可能针对更早的一次尝试；若到 %s 仍没有新的回报，则计为失败"}
"accepted; its completion call is expected by %s": {code: task.awaiting_completion, zh: "已被接收，应在 %s 前回报完成"}
"it goes in one message with %s": {code: task.waiting_for_batch, zh: "与 %s 合并为一条消息发送"}
"waiting for an earlier run to end": {code: task.waiting_for_earlier_run, zh: "等待上一次运行结束"}
"its target is paused": {code: task.target_paused, zh: "目标已暂停"}
"waiting to be tried again (%s: %s)": {code: task.waiting_for_retry, zh: "等待重试（%s：%s）"}
"waiting for a node with the name or label %s": {code: task.waiting_for_node, zh: "等待名称或标签为 %s 的节点"}

# What a change did, in a task's history.
"it was %s: %s": {code: task.reopened, zh: "此前%s：%s"}
"task|it was %s": {code: task.previous_state, zh: "此前%s"}
"moved from %s to %s": {code: task.moved, zh: "从 %s 改到 %s"}
"new target": {code: task.target_changed, zh: "更换了目标"}
"new payload": {code: task.payload_changed, zh: "修改了载荷"}
"new labels": {code: task.labels_changed, zh: "修改了标签"}
"task|priority %s": {code: task.priority_changed, zh: "优先级改为%s"}
"new expiry": {code: task.expiry_changed, zh: "修改了过期时间"}

# A call that the task's state does not allow.
"cannot %s the task %s, whose state is %s; %s": {code: task.wrong_state, zh: "无法%s任务 %s，它的状态是“%s”；%s"}
"call|cancel": {code: task.call.cancel, zh: "取消"}
"call|edit": {code: task.call.edit, zh: "修改"}
"call|replace": {code: task.call.replace, zh: "替换"}
"call|resend": {code: task.call.resend, zh: "重发"}
"call|resolve": {code: task.call.resolve, zh: "确认"}
"call|retry": {code: task.call.retry, zh: "重试"}
"call|run": {code: task.call.run, zh: "立即执行"}
"it is still waiting, and can be edited, run now or cancelled": {code: task.remedy.scheduled, zh: "它仍在等待，可以修改、立即执行或取消"}
"wait until this attempt has ended, and look again": {code: task.remedy.running, zh: "请等本次尝试结束后再查看"}
"replace it with PUT to book it again": {code: task.remedy.cancelled, zh: "如需重新安排，请用 PUT 替换"}
"find out whether it arrived, and resolve it": {code: task.remedy.unconfirmed, zh: "请核实是否已送达，再确认结果"}
"retry it, cancel it, or replace it with PUT": {code: task.remedy.missed, zh: "可以重试、取消，或用 PUT 替换"}
"resend it, or replace it with PUT": {code: task.remedy.finished, zh: "可以重发，或用 PUT 替换"}

# Other refusals of a call on one task.
"there is no task %s in this namespace; check the id, and that the task has not been pruned since it ended": {code: task.not_found, zh: "此命名空间中没有任务 %s；请检查 ID，已结束的任务也可能已被清理"}
"a task %s exists, made by a different request; use another id, or replace that task with PUT or duly task add --replace": {code: task.id_taken, zh: "任务 %s 已存在且内容不同；请换一个 ID，或用 duly task add --replace 替换"}
"the task was changed at the same moment; look at it again": {code: task.changed_meanwhile, zh: "任务恰好在同一时刻被修改；请重新查看"}
"the task is at version %d, not %d as If-Match says; read it again, and redo your change": {code: task.version_mismatch, zh: "任务的版本是 %d，而不是 If-Match 所指的 %d；请重新读取后再修改"}
"there is no such task; leave out If-Match to make it": {code: task.no_version_to_match, zh: "该任务不存在；如需创建，请去掉 If-Match"}
"the task's target has been deleted; bring it back with: duly rollback target %s": {code: task.target_deleted, zh: "任务的目标已被删除；可用 duly rollback target %s 恢复"}
"the edit is empty; give at, after, payload, labels, priority, expires_after or target": {code: task.edit_empty, zh: "没有要修改的内容；请填写 at、after、payload、labels、priority、expires_after 或 target"}
"must be delivered, retry or dead": {code: task.verdict_unknown, zh: "应为 delivered、retry 或 dead"}

# The fields of a task.
"has more than %d tasks; split the batch": {code: task.batch_too_long, zh: "任务超过 %d 个；请分批提交"}
"is required; give a list of tasks": {code: task.batch_required, zh: "必填；请提供任务列表"}
"differs from the id in the path; leave it out": {code: field.id_differs_from_path, zh: "与路径中的 ID 不同；请去掉该字段"}
"must be 1 to %d bytes of UTF-8 text without control characters": {code: task.id_invalid, zh: "应为 1 到 %d 字节的 UTF-8 文本，且不含控制字符"}
"may not begin with %q, which marks the ids that Duly derives; choose another": {code: task.id_reserved, zh: "不能以 %q 开头，该前缀专用于 Duly 生成的 ID；请换一个"}
"is required; name the target to deliver to": {code: task.target_required, zh: "必填；请填写要投递到的目标"}
"there is no target %s; define it with duly apply, or see those that exist with: duly get targets": {code: task.target_not_found, zh: "目标 %s 不存在；请先创建，或用 duly get targets 查看现有的"}
"is required unless there is after; for a task that is due at once, give \"after\": \"0s\"": {code: task.time_required, zh: "未填写 after 时必填；如需立即执行，请填写 \"after\": \"0s\""}
"cannot stand beside at; give one of the two": {code: task.after_beside_at, zh: "不能与 at 同时使用；请只填其一"}
"cannot stand beside at or after; give one of the three": {code: task.parameter_beside_time, zh: "不能与 at 或 after 同时使用；三者请只填其一"}
"is required; name a parameter of the type duration": {code: task.parameter_required, zh: "必填；请填写一个 duration 类型的参数"}
"is the zero time, as a variable that was never set gives; give the real one": {code: task.time_zero, zh: "是时间的零值，通常因为变量未赋值；请填写实际的时间"}
"is more than %d years ahead; check the year": {code: task.time_too_far, zh: "超过了 %d 年之后；请检查年份"}
"is %d bytes, over the limit of %d KiB; keep the data elsewhere, and send a reference to it": {code: task.data_too_large, zh: "有 %d 字节，超过了 %d KiB 的上限；请把数据存放在别处，只发送它的引用"}
"has %d entries, over the limit of %d; move the rest into the payload": {code: task.too_many_labels, zh: "有 %d 项，超过了 %d 项的上限；请把其余内容放入载荷"}
"the key %s must be 1 to %d bytes, without a colon or control characters": {code: task.label_key_invalid, zh: "键 %s 应为 1 到 %d 字节，且不含冒号或控制字符"}
"is zero, so the task could never be sent; give a longer time, or leave it out": {code: task.expiry_zero, zh: "为零时任务永远无法发出；请填写更长的时间，或不填"}

# Filters, and queries of the ledger.
"a filter is required; give state, target, schedule, policy, scan, import, label, from or to": {code: filter.required, zh: "必须指定筛选条件；请填写 state、target、schedule、policy、scan、import、label、from 或 to"}
"is given more than %d times, and no task has that many": {code: filter.too_many_labels, zh: "指定了 %d 个以上，而任务不会有这么多标签"}
"%s has no colon; write key:value": {code: filter.label_without_colon, zh: "%s 缺少冒号，请写成 键:值"}
"there is no import %s; give the name that was shown when the sheet was imported": {code: filter.import_not_found, zh: "导入 %s 不存在；请填写导入表格时显示的名称"}
"there is no %s %s; see those that exist with: duly get %s": {code: filter.owner_not_found, zh: "%s %s 不存在；可用 duly get %s 查看现有的"}
"cannot stand beside %s; give one of the two": {code: field.excludes_other, zh: "不能与 %s 同时使用；请只填其一"}
"cannot stand beside target; give one of the two": {code: ledger.owner_beside_target, zh: "不能与 target 同时使用；请只填其一"}
"is required, or else policy: the ledger counts the two apart, and this token has both (%s)": {code: ledger.account_required, zh: "必须填写 target 或 policy：台账对两者分别计数，而此令牌的范围两者都有（%s）"}
"cannot stand beside %s, since the ledger counts each on its own; leave one of the two out": {code: ledger.grouping_conflict, zh: "不能与 %s 同时使用，因为台账对两者分别计数；请去掉其一"}
"makes more than %d points in this window; take a longer step, or a shorter window": {code: ledger.too_many_points, zh: "在此时间段内会产生超过 %d 个数据点；请加大步长，或缩短时间段"}

# Targets that cannot be deleted.
"%s belongs to a %s, and goes when that is deleted": {code: target.derived, zh: "%s 属于一个%s，会随它一起删除"}
"the target inbox always exists, with the type inbox; give yours another name": {code: target.inbox_reserved, zh: "目标 inbox 始终存在，且类型固定为 inbox；请换一个名称"}
"%s still has open tasks; let them finish, or withdraw them with: duly task cancel --target %s": {code: target.has_open_tasks, zh: "%s 还有未结束的任务；请等它们结束，或用 duly task cancel --target %s 取消"}

# The kinds of owners, as a filter spells them.
"value|policy": "策略"
"value|scan": "扫描"
"value|schedule": "调度"
