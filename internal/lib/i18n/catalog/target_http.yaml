"may list two keys at most: the new one and the old": {code: http.too_many_keys, zh: "最多列出两个密钥：新的和旧的"}
"must be whsec_ followed by base64; make one with: echo \"whsec_$(openssl rand -base64 32)\"": {code: http.bad_key, zh: "应为 whsec_ 加 base64；可用以下命令生成：echo \"whsec_$(openssl rand -base64 32)\""}
"%s (the reply was too long or cut off, and is not kept)": {code: http.reply_not_kept, zh: "%s（响应过长或不完整，未保存）"}
"%s: the receiver said that it was not needed": {code: http.not_needed, zh: "%s：接收方表示无需处理"}
"%s, but success cannot be evaluated (%s)": {code: http.success_not_evaluated, zh: "%s，但无法计算 success 条件（%s）"}
"%s, but success does not hold": {code: http.success_false, zh: "%s，但不满足 success 条件"}
"%s, but the receiver reports a failure": {code: http.reports_failure, zh: "%s，但接收方报告失败"}
"compares status with %s, which can never match; it judges only a 2xx, so give a number from 200 to 299": {code: http.success_status, zh: "把 status 与 %s 比较，而这永远不会匹配；该条件只判断 2xx 响应，请填写 200 到 299 之间的数字"}
"can never be true of a 2xx, so no task would be delivered; give a condition such as reply.code == 0": {code: http.success_never, zh: "对任何 2xx 响应都不成立，任务将永远无法送达；请填写 reply.code == 0 这样的条件"}
"the reply was cut off, or is longer than %d MiB": {code: http.reply_incomplete, zh: "响应不完整，或超过 %d MiB"}
"the reply is not JSON": {code: http.reply_not_json, zh: "响应不是 JSON"}
