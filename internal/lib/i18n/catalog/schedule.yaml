# Why a run has ended, or waits.
"the run before it had not ended, and overlap is skip": {code: run.skipped_for_overlap, zh: "上一次运行尚未结束，按重叠策略跳过"}
"a later run came due before its turn, and overlap is latest": {code: run.skipped_for_later, zh: "轮到它之前又有运行到期，按重叠策略只保留最近一次"}
"passed over: Duly reached it more than %s late; backfill it if it is still wanted": {code: run.passed_over, zh: "已错过：Duly 处理到它时晚了 %s 以上；如仍需要请补跑"}
"the schedule was paused or deleted before it had started": {code: run.withdrawn, zh: "开始之前调度已被暂停或删除"}
"its schedule was deleted": {code: run.schedule_deleted, zh: "调度已被删除"}
"it was sent to an address that has since been changed, and had no answer when the next run was due": {code: run.address_changed, zh: "它发往的地址此后已被修改，而下一次运行到期时仍未收到应答"}
"its payload cannot be made; mend the schedule, and then backfill this run: %s": {code: run.payload_failed, zh: "无法生成载荷；请修正调度，再补跑这次运行：%s"}
"waiting to be tried again": {code: run.awaiting_retry, zh: "等待重试"}
"waiting, since no live node has the name or label %s; start one with --labels, or change nodes": {code: run.no_node, zh: "等待名称或标签为 %s 的在线节点；请用 --labels 启动一个，或修改 nodes"}
"shard %d: %s": "分片 %d：%s"

# Why a schedule cannot go on.
"it cannot be run: %s": {code: schedule.cannot_run, zh: "无法运行：%s"}
"its queue is full, so its runs from %s on are yet to be made; let the queue drain, or cancel what is in it": {code: schedule.queue_full, zh: "队列已满，%s 起的运行尚未生成；请等待队列排空，或取消其中的任务"}
"the clock has gone back, so it plans nothing until %s; run it by hand meanwhile, or save it under a new name": {code: schedule.clock_went_back, zh: "时钟发生了回拨，%s 之前不会再安排运行；期间请手动运行，或另存为新的名称"}
"its run is %s": {code: schedule.run_waits, zh: "它的运行%s"}
"its run of %s has not ended, so those after it are being skipped; if it may take so long, give the schedule a deadline": {code: schedule.run_hangs, zh: "%s 的运行尚未结束，之后的运行都被跳过；如果确实需要这么久，请为调度设置时限"}
"its run of %s is waiting for its target's rate, so those after it are being skipped; raise the rate, or give the schedule its own target": {code: schedule.run_waits_for_rate, zh: "%s 的运行正在按目标的限速排队，之后的运行都被跳过；请调高 rate，或让调度使用单独的目标"}
"its run of %s is overdue, past its deadline; look at it with: duly schedule runs %s": "%s 的运行已超过时限；查看命令：duly schedule runs %s"
"it does not cover %d, so schedules follow only its weekly pattern in that year; apply a Calendar of this name with that year's holidays and workdays": "未覆盖 %d 年，调度在该年只按每周规律判断工作日；请应用一个同名日历，写明该年的节假日和调休工作日"

# The audit log.
"planned at %s": {code: audit.run_planned_at, zh: "计划时间 %s"}
"%d runs from %s to %s": {code: audit.runs_backfilled, zh: "%[2]s 至 %[3]s，共 %[1]d 次运行"}
"the runs that were passed over before %s": {code: audit.runs_passed_over, zh: "%s 之前被错过的运行"}

# Faults of a definition.
"is required, unless there is scan; name the target to call, or the scan to run": {code: schedule.target_or_scan, zh: "target 和 scan 须填且只填一项；请填写要调用的目标，或要运行的扫描"}
"goes only with target; remove it": {code: schedule.payload_with_scan, zh: "只能与 target 一起使用；请删除"}
"goes only with target; to limit a scan's run, give the scan a budget": {code: schedule.timeout_with_scan, zh: "只能与 target 一起使用；如需限制扫描的运行，请为扫描设置 budget"}
"must list up to %d names or labels, each as --node or --labels gives it": {code: schedule.bad_nodes, zh: "最多可列出 %d 个名称或标签，写法须与 --node 或 --labels 一致"}
"is required with cron or calendar, since the host's never counts; give one such as Asia/Shanghai or UTC": {code: schedule.zone_required, zh: "使用 cron 或 calendar 时必填，Duly 不会采用主机的时区；请填写时区，如 Asia/Shanghai 或 UTC"}
"give either cron, such as \"0 9 * * *\", or every, such as 10m": {code: schedule.cron_or_every, zh: "cron（如 \"0 9 * * *\"）和 every（如 10m）须填且只填一项"}
"goes only with cron; remove it": {code: schedule.dialect_without_cron, zh: "只能与 cron 一起使用；请删除"}
"leaves no occurrence before the schedule ends; check it, and ends_at": {code: schedule.starts_too_late, zh: "从此时到调度结束之间没有任何一次运行；请检查它和 ends_at"}
"has no occurrence left in %s, and so would never fire; check its year and its time": {code: schedule.never_fires, zh: "在 %s 时区已没有将来的触发时间，因此永远不会运行；请检查年份和时刻"}
"cannot use a secret, since anyone who may read tasks would see it; put it in the target": {code: schedule.secret_in_payload, zh: "不能使用密钥，否则能查看任务的人都会看到它；请把密钥放在目标里"}
"comes to more than %d MiB over all shards; send a reference to the data instead": {code: schedule.payload_too_large, zh: "所有分片合计超过 %d MiB；请改为发送数据的引用"}
"must be a schedule's definition": {code: schedule.not_a_schedule, zh: "应为调度的定义"}
"%s; save it first, or use cn-workdays": {code: schedule.unknown_calendar, zh: "%s；请先保存该日历，或使用 cn-workdays"}

# Runs by hand, and backfills.
"cannot stand beside business_date; give one of the two": {code: run.planned_at_with_date, zh: "不能与 business_date 同时使用；请只填其中一项"}
"%s is not a date from 1971 on; write it like 2027-03-01": {code: run.bad_business_date, zh: "%s 不是 1971 年起的有效日期；请写成 2027-03-01"}
"has not begun in %s; to run the schedule now, leave it out": {code: run.date_not_begun, zh: "这一天在 %s 时区尚未开始；如需立即运行调度，请留空"}
"is not that of a run on record; see them with: duly schedule runs %s": {code: run.not_on_record, zh: "没有这个计划时间的运行记录；查看命令：duly schedule runs %s"}
"that run's task is still open, though the run has been pruned; wait for it to end": {code: run.pruned_but_open, zh: "这次运行的记录已被清理，但它的任务尚未结束；请等待任务结束"}
"is required, and so is to; give the window of the runs' planned times": {code: backfill.window_required, zh: "from 和 to 均为必填；请填写运行的计划时间范围"}
"is not after 1970 began; check the year": {code: backfill.before_1970, zh: "应晚于 1970 年初；请检查年份"}
"reaches runs that have been pruned, which may have been delivered; start after %s, or run each day by its business_date": {code: backfill.reaches_pruned, zh: "范围内有已被清理的运行，它们可能已经送达；请从 %s 之后开始，或按 business_date 逐日运行"}
"leaves more than %d tasks, or %d MiB of payloads, in the window; backfill it in parts": {code: backfill.too_wide, zh: "范围内的任务超过 %d 个，或载荷超过 %d MiB；请分批补跑"}
