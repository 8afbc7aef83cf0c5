"must be %s": {code: field.not_a_choice, zh: "应为 %s"}
"must be from 1 to %d": {code: field.count_out_of_range, zh: "应在 1 到 %d 之间"}
"must be from %d to %d": {code: field.out_of_range, zh: "应在 %d 到 %d 之间"}
"must be at least %s": {code: field.too_short, zh: "不能小于 %s"}
"cannot use a secret, since anyone who may read tasks would see it; put it in a header of the target": {code: field.secret_not_allowed, zh: "不能使用密钥，因为能查看任务的人都会看到它；请把它放到目标的请求头中"}
"is before from; swap them": {code: field.before_from, zh: "早于开始时间；请对调两者"}
