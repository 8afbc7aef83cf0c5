"put in the inbox": {code: inbox.delivered, zh: "已放入站内信"}
"the message names no recipient; give \"to\" in the payload, of %d bytes at most": {code: inbox.no_recipient, zh: "消息没有指定接收人；请在载荷中填写 \"to\"，最多 %d 字节"}
"\"to\" has a NUL character, which no name can have": {code: inbox.nul_in_name, zh: "\"to\" 含有 NUL 字符，名称中不能有这种字符"}
"\"inbox\" names no inbox; leave it out": {code: inbox.bad_inbox, zh: "\"inbox\" 不是有效的站内信箱；请删除该字段"}
"more than %d people are called %s; ask for the inbox of each": {code: inbox.too_many_namesakes, zh: "名为 %[2]s 的人超过 %[1]d 个；请分别查询各人的站内信箱"}
"several people are called %s, and each has an inbox, such as %s; ask for the one that their reminder's steps give, or add merge if they are one person": {code: inbox.ambiguous_name, zh: "有多个人名为 %s，各有自己的站内信箱，如 %s；请查询其提醒步骤中给出的那个，如果是同一个人，请加上 merge"}
