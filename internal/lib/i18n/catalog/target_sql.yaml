"must be a name of up to 50 letters, digits and underscores, which may follow a schema's and a dot": {code: sql_target.bad_table_name, zh: "应为最多 50 个字母、数字和下划线组成的名称，前面可以加 schema 名和一个点"}
"there is no table for receipts; make it, or set receipts.create": {code: sql_target.no_receipts_table, zh: "回执表不存在；请先建表，或设置 receipts.create"}
"the table %s cannot be made: %w": {code: sql_target.table_not_made, zh: "无法创建表 %s：%w"}
"committed earlier, as its receipt shows": {code: sql_target.committed_earlier, zh: "回执表明此前已经提交"}
"the receipt: %w": {code: sql_target.receipt_failed, zh: "写入回执时：%w"}
"sql|committed": {code: sql_target.committed, zh: "已提交"}
"not committed, since the server takes no writes: %s": {code: sql_target.server_read_only, zh: "未提交，因为服务器不接受写入：%s"}
"not committed: %s": {code: sql_target.not_committed, zh: "未提交：%s"}
"%s matched no row": {code: sql_target.no_row_skipped, zh: "%s 没有匹配到任何行"}
"%s matched no row, so nothing was committed": {code: sql_target.no_row_failed, zh: "%s 没有匹配到任何行，因此没有提交任何内容"}
"is required; name an SQL source that is writable": {code: sql_target.source_required, zh: "必填；请填写一个可写的 SQL 数据源"}
"must have from 1 to %d statements": {code: sql_target.statement_count, zh: "应有 1 到 %d 条语句"}
"is a CALL, which counts no rows; remove no_rows, or check with a SELECT": {code: sql_target.call_counts_nothing, zh: "是 CALL 语句，不会统计行数；请删除 no_rows，或用 SELECT 检查"}
