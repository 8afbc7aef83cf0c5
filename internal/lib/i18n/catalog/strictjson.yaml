"is given twice; keep one": {code: json.duplicate_field, zh: "重复了；请只保留一个"}
"is nested more than %d levels deep; flatten it": {code: json.too_deep, zh: "嵌套超过 %d 层；请减少层级"}
"the body is not valid JSON": {code: json.invalid, zh: "请求体不是有效的 JSON"}
"is not a known field; leave it out": {code: json.no_fields_allowed, zh: "不是已知的字段；请删除"}
"is not a known field; use %s": {code: json.unknown_field, zh: "不是已知的字段；请使用 %s"}
"the body must be %s": {code: json.wrong_body_type, zh: "请求体应为%s"}
"must be text, or a list of texts": {code: json.not_texts, zh: "应为文本或文本列表"}
"type|must be %s": {code: json.wrong_type, zh: "应为%s"}
"the JSON ends too soon; send a whole object": {code: json.truncated, zh: "JSON 不完整；请发送完整的对象"}
"is not valid UTF-8, or has half of a character such as \\ud83d; send whole characters in that encoding": {code: json.not_utf8, zh: "不是有效的 UTF-8，或含有 \\ud83d 这样的半个字符；请用 UTF-8 发送完整的字符"}
"the JSON is not valid at byte %d: %s": {code: json.syntax, zh: "JSON 在第 %d 字节处有误：%s"}
"type|of another type": {code: json.type.other, zh: "其他类型"}
"type|a length of time with its unit, like \"30s\", \"5m\" or \"2h\"": {code: json.type.duration, zh: "带单位的时长，如 \"30s\"、\"5m\" 或 \"2h\""}
"type|text; put it in quotes": {code: json.type.text, zh: "文本；请加上引号"}
"type|true or false": {code: json.type.boolean, zh: "布尔值 true 或 false"}
"type|a list": {code: json.type.list, zh: "列表"}
"type|an object": {code: json.type.object, zh: "对象"}
"type|a whole number of ordinary size, without quotes": {code: json.type.integer, zh: "用阿拉伯数字写的整数（不能过大，也不带引号）"}
"is %d bytes, but a payload may be %d KiB and a definition 1 MiB; make it smaller": {code: json.value_too_large, zh: "有 %d 字节，而载荷最多 %d KiB，定义最多 1 MiB；请缩小"}
"contains the NUL character (\\u0000), which only a payload, a result or data may hold; remove it": {code: json.nul, zh: "含有 NUL 字符（\\u0000），只有载荷、结果或 data 可以包含它；请删除"}
"has more than %d entries; shorten it, or split it between requests": {code: json.list_too_long, zh: "超过 %d 项；请缩短，或分成多次请求"}
"the lists and maps of this request have more than %d entries in all; split the batch": {code: json.too_many_entries, zh: "此请求中的列表和映射合计超过 %d 项；请拆分批次"}
