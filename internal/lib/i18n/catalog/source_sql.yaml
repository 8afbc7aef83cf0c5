"the column %s, of changes, %w": {code: sql_source.changes_column_fault, zh: "changes 所用的列 %s %w"}
"the column %s, of changes, holds neither times nor numbers; choose one that does": {code: sql_source.changes_column_type, zh: "changes 所用的列 %s 既不是时间也不是数字；请换一个时间列或数字列"}
"is refused by the database: %s; correct it, or first make what it names": {code: sql_source.query_refused, zh: "被数据库拒绝：%s；请修正查询，或先建好它用到的表和列"}
"the column %s %w": {code: sql_source.column_fault, zh: "列 %s %w"}
"compares %s with a date, which would begin in UTC; give the source a zone": {code: sql_source.date_in_utc, zh: "把 %s 与日期比较，而这一天会按 UTC 计算；请为数据源设置时区"}
"%s: in vars, \"{{ now.Unix() }}\"": {code: sql_source.number_as_time, zh: "%s：在 vars 中写 \"{{ now.Unix() }}\""}
"must be the path of a file, without file: or options": {code: sql_source.bad_file_dsn, zh: "应为文件的路径，不带 file: 或选项"}
"the file is outside the folders that this server may read; name its folder with --allow-files": {code: sql_source.file_not_allowed, zh: "该文件不在本服务器可读的目录之内；请用 --allow-files 指定它所在的目录"}
"the query has two columns named %s; rename one with AS": {code: sql_source.repeated_column, zh: "查询中有两列都叫 %s；请用 AS 给其中一列改名"}
"the query has no column %s for the key; select it, or set key to %s": {code: sql_source.no_key_column, zh: "查询中没有用作 key 的列 %s；请选出该列，或把 key 设为 %s"}
"the query has no column %s for changes; select it, or set changes.column to %s": {code: sql_source.no_changes_column, zh: "查询中没有 changes 所用的列 %s；请选出该列，或把 changes.column 设为 %s"}
"the key %s is of a type that cannot be paged by; choose a column of integers, text, uuids or times": {code: sql_source.key_type, zh: "键 %s 的类型不能用于分页；请选择整数、文本、uuid 或时间列"}
"the key %s is %s; it must be valid text of 1 to %d bytes": {code: sql_source.bad_key, zh: "键 %s 的值是 %s；它应为 1 到 %d 字节的有效文本"}
"a row's key %s is NULL; choose a column that never is, or add %[1]s IS NOT NULL to the query": {code: sql_source.null_key, zh: "有一行的键 %s 是 NULL；请选择从不为 NULL 的列，或在查询中加上 %[1]s IS NOT NULL"}
"the key %s is repeated: more than one row has %s; choose a unique column, or look for a join that multiplies rows": {code: sql_source.repeated_key, zh: "键 %s 有重复：不止一行的值是 %s；请选择唯一的列，或检查是否有 JOIN 使行数成倍增加"}
"the saved position is not that of an SQL source; start the scan afresh": {code: sql_source.foreign_position, zh: "保存的读取位置不属于 SQL 数据源；请让扫描从头开始"}
"is for http sources; give query": {code: sql_source.request_unused, zh: "仅用于 http 数据源；请填写 query"}
"is for files sources; give query": {code: sql_source.files_unused, zh: "仅用于 files 数据源；请填写 query"}
"is required; name a column of the query that is unique and never NULL": {code: sql_source.key_required, zh: "必填；请填写查询中唯一且从不为 NULL 的列"}
"is required; name the query's column with the time, or the rising number, of a row's last change": {code: sql_source.changes_column_required, zh: "必填；请填写查询中记录每行最后修改时间或递增序号的列"}
"binds :%s, which is unknown; add it to vars, or use %s": {code: sql_source.unknown_parameter, zh: "绑定了未知的 :%s；请把它加入 vars，或改用 %s"}
"the query binds :%s, which has no value; give it one in vars": {code: sql_source.parameter_without_value, zh: "查询绑定了 :%s，但它没有值；请在 vars 中给它赋值"}
"is required; give the database's address, or ${secret.NAME}": {code: sql_source.dsn_required, zh: "必填；请填写数据库的地址，或 ${secret.NAME}"}
