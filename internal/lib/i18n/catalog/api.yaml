# Requests that the API cannot take.
"there is no such route; /openapi.json lists them all, and an id in a path is percent-encoded": {code: request.no_route, zh: "没有这个路由；全部路由见 /openapi.json，路径中的 ID 须做百分号编码"}
"this path does not take that method; use %s": {code: request.wrong_method, zh: "此路径不支持该方法；请使用 %s"}
"the path has an empty part, \".\" or \"..\"; remove any doubled or last slash, and percent-encode an id": {code: request.unclean_path, zh: "路径中有空的段、\".\" 或 \"..\"；请去掉重复或结尾的斜杠，并对 ID 做百分号编码"}
"the query cannot be read; percent-encode its values": {code: request.unreadable_query, zh: "无法解析查询串；请对其中的值做百分号编码"}
"%s is not a known parameter; this call takes none": {code: request.takes_no_parameters, zh: "%s 不是有效的参数；此接口不接受参数"}
"%s is not a known parameter; use %s": {code: request.unknown_parameter, zh: "%s 不是有效的参数；请使用 %s"}
"is given more than once; keep one": {code: request.repeated_parameter, zh: "出现了多次；请只保留一个"}
"must be a whole number from 1 up": {code: request.not_positive_integer, zh: "必须是不小于 1 的整数"}
"must be true or false": {code: field.not_boolean, zh: "必须是 true 或 false"}
"must be UTF-8 text without NUL, percent-encoded": {code: request.not_text, zh: "必须是不含 NUL 的 UTF-8 文本，并做百分号编码"}
"must be one version as the ETag gives it, such as \"3\"": {code: request.bad_if_match, zh: "必须是 ETag 给出的单个版本号，如 \"3\""}
"must be *, and without If-Match": {code: request.bad_if_none_match, zh: "必须是 *，且不能与 If-Match 同时使用"}
"the body is over this call's limit of %d MiB; a payload may be 256 KiB, and a large batch must be split": {code: request.body_too_large, zh: "请求体超过了此接口 %d MiB 的上限；单个载荷最大 256 KiB，过大的批次请拆分"}

# The server's own state.
"the store is not answering, so a change may or may not have been made; send the request again shortly": {code: server.store_unavailable, zh: "存储没有响应，变更可能已生效，也可能没有；请稍后重新发送请求"}
"Duly failed; the server's log has the cause": {code: server.failed, zh: "Duly 出错了；原因见服务器日志"}
"this node is already writing a backup; wait for it to end": {code: server.backup_running, zh: "此节点正在写入备份；请等待其结束"}

# What a scan with readers has found.
"the scan %s has readers, so its findings need the role %s": {code: restricted.findings, zh: "扫描 %s 限定了可见人，查看其发现需要 %s 角色"}
"the task %s comes from a scan that has readers; this needs the role %s": {code: restricted.task, zh: "任务 %s 来自限定了可见人的扫描；此操作需要 %s 角色"}
"the reminder %s comes from a scan that has readers; this needs the role %s": {code: restricted.reminder, zh: "提醒 %s 来自限定了可见人的扫描；此操作需要 %s 角色"}
