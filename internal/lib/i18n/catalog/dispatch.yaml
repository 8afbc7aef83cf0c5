# Why a task ended.
"refused for good: %s": {code: task.refused, zh: "被接收方拒收：%s"}
"out of attempts after %d: %s": {code: task.out_of_attempts, zh: "尝试 %d 次后仍未成功：%s"}
"not delivered by %s, when it expired": {code: task.expired, zh: "到 %s 过期时仍未送达"}
"held back by its target's preview": {code: task.previewed_by_target, zh: "目标处于预览模式，未发送"}
"left to its fallback: %s": {code: task.left_to_fallback, zh: "改由备用渠道发送：%s"}
"not sent again, since the target cannot bear a repeat: %s": {code: task.failed_without_repeat, zh: "该目标不能重复投递，因此不再重发：%s"}
"it may have been sent, and the target cannot bear a repeat: %s": {code: task.may_have_been_sent, zh: "可能已经发出，而该目标不能重复投递：%s"}
"it may have been sent, and the target cannot bear a repeat": {code: task.part_may_have_been_sent, zh: "可能已经发出，而该目标不能重复投递"}
"it may have been sent, and the service knows a repeat only for %s": {code: task.too_late_to_repeat, zh: "可能已经发出，而服务商只在 %s 内识别重复"}
"it may still be running, and is not started again beside itself: %s": {code: task.may_be_running, zh: "作业可能仍在运行，因此不会再启动一份：%s"}
"an attempt with an unknown outcome may have got through": {code: task.earlier_attempt_in_doubt, zh: "有一次结果未知的尝试可能已经送达"}

# What became of an attempt.
"its links could not be signed: %s": {code: delivery.links_unsigned, zh: "无法为其中的链接签名：%s"}
"it was accepted, but no completion call came in time": {code: delivery.completion_overdue, zh: "已被接收，但没有按时回报完成"}
"the preview condition failed: %s": {code: delivery.preview_failed, zh: "预览条件计算失败：%s"}
"completed by %s": {code: delivery.completed, zh: "由 %s 回报完成"}
"%s reported a failure": {code: delivery.failure_reported, zh: "%s 回报失败"}
"%s reported a failure %s": {code: delivery.failure_reported_with_result, zh: "%s 回报失败：%s"}
"the store lost its outcome in a failover or a restore": {code: delivery.outcome_lost, zh: "存储在故障切换或恢复时丢失了它的结果"}
"it was interrupted": {code: delivery.interrupted, zh: "已被中断"}
"part %d of %d: %s": {code: delivery.part, zh: "第 %d 部分（共 %d 部分）：%s"}
"its node stopped while holding it": {code: delivery.node_stopped, zh: "处理它的节点中途停止"}
"its node was shut down": {code: delivery.node_shut_down, zh: "所在节点已停机"}
"the schedule's timeout is %s": {code: delivery.schedule_timeout, zh: "调度的超时时间为 %s"}
"the run's timeout is %s": {code: delivery.run_timeout, zh: "运行的超时时间为 %s"}
"the target's timeout is %s": {code: delivery.target_timeout, zh: "目标的超时时间为 %s"}

# Refusals of a completion call or a test message.
"is required; give true if the work was done, and false if it failed": {code: completion.ok_required, zh: "必填；工作已完成请填 true，失败请填 false"}
"must be 1 or more; give the request's Duly-Attempt": {code: completion.bad_attempt, zh: "不能小于 1；请填写请求中的 Duly-Attempt"}
"the target %s takes no completion calls; give it completion: {within: 1h}, and answer its requests with 202": {code: completion.not_taken, zh: "目标 %s 不接受完成回报；请为它设置 completion: {within: 1h}，并对它的请求返回 202"}
"is not the task's; it has since been resent or booked anew, so drop this report": {code: completion.other_delivery, zh: "与任务的不符；任务此后已被重发或重新安排，请丢弃这次回报"}
"has not been made; give the Duly-Attempt of the request that this report is about": {code: completion.future_attempt, zh: "这次尝试尚未发生；请填写此回报所针对的请求中的 Duly-Attempt"}
"has already failed, and the task is at attempt %d; report on that one": {code: completion.earlier_attempt, zh: "这次尝试已经失败，任务现在是第 %d 次尝试；请回报那一次"}
"the task is %s, and is not waiting for a completion call; look at its attempts": {code: completion.not_awaited, zh: "任务%s，并未等待完成回报；请查看它的尝试记录"}
"a target of the type %s carries no messages; try it with a task: duly task add --target %s --after 0s": {code: target.carries_no_messages, zh: "%s 类型的目标不能发送消息；请用任务来测试：duly task add --target %s --after 0s"}
