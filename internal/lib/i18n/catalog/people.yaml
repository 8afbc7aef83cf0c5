"needs a name, an email address or a phone number, of %d bytes at most and without control characters": {code: person.needs_name, zh: "需要姓名、邮箱或手机号，最多 %d 字节，且不含控制字符"}
"must be %d bytes at most, without control characters": {code: field.not_a_line, zh: "最多 %d 字节，且不能含有控制字符"}
"must be en or zh; for another, leave it out, and give the policy a title and a body": {code: person.unknown_language, zh: "应为 en 或 zh；如需其他语言，请留空，并为策略填写 title 和 body"}
"may have %d entries at most": {code: field.too_many_entries, zh: "最多 %d 项"}
"a kind of address is a word in lower case, such as email or phone": {code: person.bad_address_kind, zh: "地址类型应为小写单词，如 email 或 phone"}
"must be a contact's name, an address, or an object that describes a person": {code: person.wrong_type, zh: "应为联系人名称、地址，或描述一个人的对象"}
"may list %d people at most; set a reminder for each group": {code: person.too_many, zh: "最多 %d 人；请分组设置提醒"}
"%s is not a JSON list; write the people with commas between them": {code: person.bad_list, zh: "%s 不是 JSON 列表；请用逗号分隔各人"}
"must give a name, an address, a person as in {name, zone, language, addresses}, or a list of those, and gives %.200s": {code: person.bad_data, zh: "应给出姓名、地址、形如 {name, zone, language, addresses} 的对象或它们的列表，实际为 %s"}
