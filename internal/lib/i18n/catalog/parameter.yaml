# What only an admin may do.
"right|create a parameter": {code: right.create_parameter, zh: "创建参数"}
"right|delete a parameter": {code: right.delete_parameter, zh: "删除参数"}
"right|change a parameter's type, min or max": {code: right.change_parameter_bounds, zh: "修改参数的 type、min 或 max"}
# The details of entries in the audit log.
"parameter|%s, %s": "%s；%s"
"parameter|%s set to %s": {code: parameter.set, zh: "%s 设为 %s"}
"parameter|%s removed (it was %s)": {code: parameter.removed, zh: "%s 已删除（原为 %s）"}
"parameter|%s from %s to %s": {code: parameter.changed, zh: "%s：%s → %s"}
# Refusals.
"there is no parameter %s; define it with duly apply, or see those that exist with: duly get parameters": {code: parameter.not_found, zh: "参数 %s 不存在；请先创建，或用 duly get parameters 查看现有的"}
"the parameter %s cannot be read; save it again: %s": {code: parameter.unreadable, zh: "无法读取参数 %s；请重新保存：%s"}
"the parameter %s has the type %s; name one of the type duration": {code: parameter.not_duration, zh: "参数 %s 的类型是 %s；请指定 duration 类型的参数"}
"write param(\"name\") or param(\"name\", key), where the key is text or a number": {code: parameter.bad_call, zh: "请写成 param(\"name\") 或 param(\"name\", key)，其中 key 为文本或数字"}
"has %d entries, over the limit of %d; leave out those that equal the default": {code: parameter.too_many_values, zh: "有 %d 项，超过了 %d 项的上限；请删除与默认值相同的项"}
"is below min; swap them": {code: parameter.max_below_min, zh: "小于 min；请对调两者"}
"is required; it stands for every key that has no value of its own": {code: parameter.default_required, zh: "必填；没有单独取值的键都使用它"}
"the key %s must be 1 to %d bytes, without control characters": {code: parameter.bad_key, zh: "键 %s 应为 1 到 %d 字节，且不含控制字符"}
"is %s, below the min of %s; give at least that, or have an admin lower the bound": {code: parameter.below_min, zh: "为 %s，低于下限 %s；请不要小于该值，或请管理员调低下限"}
"is %s, above the max of %s; give at most that, or have an admin raise the bound": {code: parameter.above_max, zh: "为 %s，高于上限 %s；请不要大于该值，或请管理员调高上限"}
"is only for a duration, an integer or a number; leave it out": {code: parameter.bound_not_allowed, zh: "仅适用于 duration、integer 和 number 类型；请删除"}
"must be a duration with its unit, such as 90s or 30m": {code: parameter.needs_duration, zh: "应为带单位的时长，如 90s 或 30m"}
"must be a whole number of ordinary size, without quotes": {code: parameter.needs_integer, zh: "应为大小适中的整数，且不带引号"}
"must be a number of ordinary size, without quotes": {code: parameter.needs_number, zh: "应为大小适中的数字，且不带引号"}
"must be text of %d KiB at most, in quotes and without NUL": {code: parameter.needs_text, zh: "应为不超过 %d KiB 的文本，带引号，且不含 NUL"}
