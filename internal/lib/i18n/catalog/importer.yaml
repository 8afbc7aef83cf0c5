# Only the console reads the Chinese, so a remedy names a field of its form where the English names a flag.
"give --policy NAME": {code: import.give_policy, zh: "在表单中选择策略"}
"give --target NAME": {code: import.give_target, zh: "在表单中选择目标"}
"it has no rows beneath its header; check the export that made it": {code: import.no_rows, zh: "表头之下没有数据；请检查导出过程"}
"the reply is not from Duly's API; check the server's URL": {code: import.foreign_reply, zh: "响应并非来自 Duly 的 API；请检查服务器的 URL"}
"the file has changed since it was checked": {code: import.file_changed, zh: "文件在检查之后发生了变化"}
"it names more than %d people who are no contacts; split it, or define them with duly apply": {code: import.too_many_new_contacts, zh: "其中有超过 %d 个人不是联系人；请拆分文件，或用 duly apply 创建他们"}
"the missing contacts cannot be made: %w": {code: import.cannot_make_contacts, zh: "无法创建缺少的联系人：%w"}

# A row's id.
"it repeats line %d; remove one, or add a column id that tells them apart": "与第 %d 行重复；请删除一行，或增加 ID 列加以区分"
"id: %s is also on line %d; give each row its own, or give --column id=- if that column holds no ids": "id：%s 与第 %d 行重复；每行的 ID 应各不相同；如该列不是 ID，请在“指定表头”中填写 id=-"
"the id %s belongs to %s of the import %s; give it another id, or give --column id=-; if this is that sheet, give --name %[3]s": {code: import.id_of_other_import, zh: "ID %[1]s 属于导入 %[3]s 中的 %[2]s；请为此行换一个 ID，或在“指定表头”中填写 id=- 以不使用 ID；如果就是那张表，请把导入名称填为 %[3]s"}
"the id %s belongs to %s, which is not from this sheet; give it another id, or give --column id=-; to replace it, give --overwrite": {code: import.id_not_from_sheet, zh: "ID %s 已被 %s 使用，而它不是从这张表导入的；请为此行换一个 ID，或在“指定表头”中填写 id=- 以不使用 ID；如需替换，请勾选“以表格为准”"}
"the id %s belongs to %s, which is done or cancelled; give this row another id, or give --overwrite if it is the same thing": {code: import.id_of_ended_reminder, zh: "ID %s 属于已完成或已取消的提醒 %s；请为此行换一个 ID；如是同一事项，请勾选“以表格为准”"}
"the reminder %s exists, and differs from this row; give --update to take the row's changes": {code: import.reminder_differs, zh: "提醒 %s 已存在且与此行不同；请勾选“采用表格中的修改”"}
"the task %s exists, and differs from this row; give --update to take the row's changes": {code: import.task_differs, zh: "任务 %s 已存在且与此行不同；请勾选“采用表格中的修改”"}
"%s, or add a column id if they are two things": {code: import.or_add_ids, zh: "%s；如是两件事，请增加 ID 列"}
"it resembles %s, which is done or cancelled": "与已完成或已取消的 %s 相似"
"it resembles %s, whose steps have passed or been put off": "与 %s 相似，后者的提醒步骤已过或已推迟"

# A row's cells.
"contains the NUL character; remove it": {code: field.nul_character, zh: "含有 NUL 字符；请删除"}
"has half of a character, such as \\ud83d; write the whole one": {code: field.half_character, zh: "含有半个字符，如 \\ud83d；请写出完整的字符"}
"%s: %s is not JSON; write it like {\"order\": 1042}, or give the column another header, to have it kept as text": {code: import.not_json, zh: "%s：%s 不是 JSON；请写成 {\"order\": 1042}，或给该列换一个表头，以作为文本保留"}
"%s: it is not an object, so the column %s cannot be added to it; make it one, or remove that column": {code: import.not_an_object, zh: "%s：不是对象，因此无法把 %s 列加入其中；请改成对象，或删除该列"}
"%s: it has %s, which is also a column; rename or remove one": {code: import.member_is_column, zh: "%s：其中的 %s 也是一列的表头；请改名或删除其中一个"}
"labels: %s cannot be read; write each key once, like city:paris, tier:gold or like {\"city\": \"paris\"}": {code: import.bad_labels, zh: "labels：无法读取 %s；每个键只能出现一次，请写成 city:paris, tier:gold 或 {\"city\": \"paris\"}"}
"the contact %s has the address %s, and not %s": {code: import.other_address, zh: "联系人 %s 的地址是 %s，而不是 %s"}
"%s: there is no contact %s; write an email address or a phone number, or give --make-contacts": {code: import.unknown_contact, zh: "%s：联系人 %s 不存在；请改填邮箱或手机号，或勾选“创建缺少的联系人”（需要 operator 或 admin 角色）"}
