"must be reminders or tasks": {code: imported.bad_kind, zh: "应为 reminders 或 tasks"}
"must be 1 to %d bytes of text without control characters": {code: imported.bad_name, zh: "应为 1 到 %d 字节的文本，不含控制字符"}
"has more than %d entries; split the request": {code: imported.too_many_entries, zh: "超过 %d 项；请拆分请求"}
"list more than %d people in all; split the request": {code: imported.too_many_people, zh: "列出的人合计超过 %d 个；请拆分请求"}
"there is no import %s of %s; GET /v1/imports lists them": {code: imported.not_found, zh: "%[2]s 中没有名为 %[1]s 的导入；可用 GET /v1/imports 查看现有的"}
"is larger than %d bytes; give the columns shorter headers": {code: imported.reading_too_large, zh: "超过 %d 字节；请缩短各列的表头"}
"%s is taken by an import outside this token's scope; give this one another, with --name": {code: imported.name_taken, zh: "%s 已被此令牌范围之外的导入占用；请用 --name 换一个名称"}
"is required; give a list of rows": {code: imported.rows_required, zh: "必填；请提供行的列表"}
"is empty, or in the request twice; give each row its own": {code: imported.bad_id, zh: "为空，或在请求中重复；每行的 ID 应各不相同"}
"the id %s belongs to the import %s; give this row another id": {code: imported.id_taken, zh: "ID %s 属于导入 %s；请为此行换一个 ID"}
"give exactly one of import, like and unremembered": {code: imported.one_search, zh: "import、like 和 unremembered 须填且只填一项"}
"goes only with unremembered": {code: imported.only_with_unremembered, zh: "只能与 unremembered 一起使用"}
