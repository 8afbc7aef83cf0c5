"%s. %s": "%s。%s"
"%s cannot join a time and a number; if the number is Unix seconds write now.Unix() - item.column > 1800, or now.UnixMilli() for milliseconds; if it is a length of time write it as duration(\"30m\")": {code: expr.time_with_number, zh: "%s 不能用于时间和数字；若数字是 Unix 秒数，请写成 now.Unix() - item.column > 1800，毫秒数则用 now.UnixMilli()；若是时长，请写成 duration(\"30m\")"}
"one side of %s has no value; test for that first, as in x != nil && x %s y": {code: expr.side_missing, zh: "%s 的一边没有值；请先判空，如 x != nil && x %s y"}
"%s and %s cannot be compared with %s; give both sides the same type": {code: expr.not_comparable, zh: "%s 与%s 不能用 %s 比较；请让两边类型一致"}
"a date beside a time needs a zone; give the scan a zone, such as Asia/Shanghai": {code: expr.date_needs_zone, zh: "日期与时间比较需要时区；请为扫描设置时区，如 Asia/Shanghai"}
"give the value itself": {code: template.remedy.give_value, zh: "请直接填写值"}
"is not a template; %s, or write %s for braces that are text": {code: template.not_allowed, zh: "不是模板；%s；若花括号只是文本，请写 %s"}
"the expression is longer than %d bytes; shorten it": {code: expr.too_long, zh: "表达式超过 %d 字节；请缩短"}
"an expression here can use %s": {code: expr.variables, zh: "此处的表达式可以使用 %s"}
"the condition is neither true nor false; compare the value with something": {code: expr.not_boolean, zh: "条件的结果既不是 true 也不是 false；请把该值与其他值比较"}
"at character %d": {code: expr.at_character, zh: "第 %d 个字符处"}
"has %s, which would be sent as it is; write %s for the value, or %s if it is text": {code: template.foreign_placeholder, zh: "含有 %s，它会被原样发出；要取值请写 %s，若只是文本请写 %s"}
"fromJSON was given text that is not JSON": {code: expr.from_json_invalid, zh: "传给 fromJSON 的文本不是 JSON"}
"join takes a list": {code: expr.join_needs_list, zh: "join 的参数应为列表"}
"kind|the text %s": {code: expr.kind.text, zh: "文本 %s"}
"kind|the number %s": {code: expr.kind.number, zh: "数字 %s"}
"kind|the boolean %s": {code: expr.kind.boolean, zh: "布尔值 %s"}
"kind|the time %s": {code: expr.kind.time, zh: "时间 %s"}
"kind|the date %s": {code: expr.kind.date, zh: "日期 %s"}
"kind|the duration %s": {code: expr.kind.duration, zh: "时长 %s"}
"kind|the list %s": {code: expr.kind.list, zh: "列表 %s"}
"kind|the object %s": {code: expr.kind.object, zh: "对象 %s"}
"compare it with a value of its own type": {code: expr.remedy.same_type, zh: "请与同类型的值比较"}
"add or remove the quotes, or convert one side with string() or int()": {code: expr.remedy.quotes, zh: "请加上或去掉引号，或用 string()、int() 转换其中一边"}
"to look for a value in a list, write VALUE in LIST": {code: expr.remedy.use_in, zh: "要在列表中查找，请写 值 in 列表"}
"write a date as \"2027-03-01\" and a time as \"2027-03-01 09:00\", and test for none with nil": {code: expr.remedy.date_form, zh: "日期请写成 \"2027-03-01\"，时间请写成 \"2027-03-01 09:00\"，判断是否为空请用 nil"}
"%s and %s can never be equal; %s": {code: expr.never_equal, zh: "%s 与%s 永远不会相等；%s"}
"the expression loops too much; simplify it": {code: expr.too_many_steps, zh: "表达式循环次数过多；请简化"}
"the expression makes too much data; simplify it": {code: expr.too_much_data, zh: "表达式生成的数据过多；请简化"}
"{{ %s }} failed: %w": {code: template.failed, zh: "{{ %s }} 求值失败：%w"}
"{{ %s }} is missing; correct it, or write {{ %s ?? \"\" }} if it is optional": {code: template.value_missing, zh: "{{ %s }} 没有值；请更正，若它可有可无，请写 {{ %s ?? \"\" }}"}
"{{ %s }} is missing, and a path needs a value there": {code: template.path_value_missing, zh: "{{ %s }} 没有值，而路径的这一段必须有值"}
"Only a task that a schedule made has a run": {code: template.hint.no_run, zh: "只有调度生成的任务才有 run"}
"The task's labels are: %s": {code: template.hint.labels, zh: "任务现有的标签：%s"}
"The payload has: %s": {code: template.hint.payload, zh: "载荷现有的字段：%s"}
"fields|%s, more": {code: template.hint.more_fields, zh: "%s 等"}
"fields|none": {code: template.hint.no_fields, zh: "无"}
"a {{ is never closed; add }}, or write %s for braces that are text": {code: template.unclosed, zh: "有一个 {{ 没有闭合；请补上 }}，若花括号只是文本，请写 %s"}
"write %s for braces that are text": {code: template.remedy.escape, zh: "若花括号只是文本，请写 %s"}
"a part of the path would be \".\" or \"..\", which names another path; put the value in the query": {code: template.dot_segment, zh: "路径中会出现“.”或“..”，从而指向其他路径；请把该值放到查询参数中"}
"{{ %s }} is empty, and a path needs a value there": {code: template.path_value_empty, zh: "{{ %s }} 为空，而路径的这一段必须有值"}
"{{ %s }} gives \".\" or \"..\", which names another path; put the value in the query": {code: template.path_value_dots, zh: "{{ %s }} 的值是“.”或“..”，会指向其他路径；请把该值放到查询参数中"}
"withQuery takes a URL, a parameter's name and its value": {code: expr.with_query_arguments, zh: "withQuery 的参数应为 URL、参数名和参数值"}
"unknown name %s": {code: expr.unknown_name, zh: "未知的名称 %s"}
"the JSON has more than %d values; ask for fewer items or fields": {code: expr.json_too_large, zh: "JSON 中的值超过 %d 个；请减少请求的条目或字段"}
"the result is larger than a payload may be; make it smaller": {code: expr.result_too_large, zh: "结果超过了载荷的大小上限；请缩小"}
"unexpected token %s": {code: expr.unexpected_token, zh: "此处不应出现 %s；相等请写 ==，并且写 &&，或者写 ||，并检查括号是否成对"}
"unrecognized character: %s": {code: expr.unrecognized_character, zh: "无法识别字符 %s；引号和符号请用半角"}
"literal not terminated": {code: expr.open_quotation, zh: "引号没有闭合"}
