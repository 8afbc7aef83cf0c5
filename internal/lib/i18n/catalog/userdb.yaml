"bind a number in its place, such as Unix seconds": {code: userdb.bind_a_number, zh: "请改为绑定数字，如 Unix 秒数"}
"compares %s, which holds numbers, with :%s, which is a time or a date; %w": {code: userdb.number_as_time, zh: "把数字列 %s 与时间或日期 :%s 比较；%w"}
"this is Duly's own store, which no source may be; keep your data in a database of its own": {code: userdb.own_store, zh: "这是 Duly 自己的存储，不能用作数据源；请把您的数据放在单独的数据库中"}
"the source is read-only; give it writable: true": {code: userdb.read_only, zh: "该数据源是只读的；请为它设置 writable: true"}
"%w of %s; index the columns that it filters and is paged by": {code: userdb.too_slow, zh: "%w（%s）；请为用于筛选和分页的列建立索引"}
"the query ran past its time-out": {code: userdb.timed_out, zh: "查询超时"}
"has %s, which binds nothing here; write :%s": {code: userdb.mybatis_parameter, zh: "含有 %s，它在这里不会绑定任何值；请写成 :%s"}
"it %w. %w": {code: userdb.syntax_hint, zh: "语句%w。%w"}
"has options that cannot be used together: %s": {code: userdb.conflicting_options, zh: "含有不能同时使用的选项：%s"}
"must be like mysql://user:password@host:3306/database, with the password percent-encoded, or user:password@tcp(host:3306)/database": {code: userdb.bad_mysql_dsn, zh: "应写成 mysql://user:password@host:3306/database（密码须做百分号编码），或 user:password@tcp(host:3306)/database"}
"may not set allowAllFiles or multiStatements; remove them": {code: userdb.unsafe_option, zh: "不能设置 allowAllFiles 或 multiStatements；请删除"}
"may set only the driver's options, not the server's variables; remove %s": {code: userdb.server_variable, zh: "只能设置驱动的选项，不能设置服务器变量；请删除 %s"}
"the payload has no field": {code: userdb.no_field, zh: "载荷中没有字段"}
"%w %s for :%[2]s; bind the right field, or :task_id for the task's own id. It has: %s": {code: userdb.no_id_field, zh: "%[1]w %[2]s，无法绑定 :%[2]s；请绑定正确的字段，任务自己的 ID 请用 :task_id。现有：%[3]s"}
"%w %s for :%[2]s; give it that field, which may be null, or bind another. It has: %s": {code: userdb.missing_field, zh: "%[1]w %[2]s，无法绑定 :%[2]s；请在载荷中加上该字段（可以为 null），或绑定其他字段。现有：%[3]s"}
"no connection to the database came free: %w": {code: userdb.no_free_connection, zh: "没有等到空闲的数据库连接：%w"}
"must name a host to reach by TCP, such as 127.0.0.1; a socket's file cannot be used": {code: userdb.socket_file, zh: "应填写可通过 TCP 访问的主机，如 127.0.0.1；不能使用套接字文件"}
"must be like postgres://user:password@host:5432/database, with the password percent-encoded, and may set only %s; give certificates under tls": {code: userdb.bad_postgres_dsn, zh: "应写成 postgres://user:password@host:5432/database（密码须做百分号编码），且只能设置 %s；证书请填在 tls 中"}
"a %s cannot be bound: %w": {code: userdb.unbindable, zh: "无法绑定 %s 类型的值：%w"}
"the database must exist, since Duly creates none: %w": {code: userdb.no_file, zh: "数据库必须已经存在，Duly 不会创建：%w"}
"is required; give an SQL statement": {code: userdb.statement_required, zh: "必填；请填写一条 SQL 语句"}
"must read or change rows; begin it with SELECT, INSERT, UPDATE, DELETE, REPLACE, MERGE, CALL or WITH": {code: userdb.verb_not_allowed, zh: "只能读取或修改行；请以 SELECT、INSERT、UPDATE、DELETE、REPLACE、MERGE、CALL 或 WITH 开头"}
"must be a SELECT; only an sql target may write": {code: userdb.not_select, zh: "必须是 SELECT；只有 sql 目标可以写入"}
"holds times without a zone; give the source a zone, such as zone: UTC": {code: userdb.no_zone, zh: "中的时间不带时区；请为数据源设置时区，如 zone: Asia/Shanghai"}
"holds %s, which is not a time such as 2027-03-01 09:00:00": {code: userdb.not_a_time, zh: "的值是 %s，不是 2027-03-01 09:00:00 这样的时间"}
"has more than one statement; give one, without a semicolon inside it": {code: userdb.several_statements, zh: "含有多条语句；请只写一条，且中间不要有分号"}
"closes a parenthesis that it did not open": {code: userdb.stray_parenthesis, zh: "有多余的右括号"}
"leaves a parenthesis open": {code: userdb.open_parenthesis, zh: "有未闭合的括号"}
"has a NUL character; remove it": {code: userdb.nul_character, zh: "含有 NUL 字符；请删除"}
"has a comment that MySQL would run; write its contents plainly": {code: userdb.executable_comment, zh: "含有 MySQL 会执行的注释；请直接写出其中的内容"}
"has a parameter without a name; write :NAME": {code: userdb.unnamed_parameter, zh: "含有没有名称的参数；请写成 :NAME"}
"leaves a comment open; close it with */": {code: userdb.open_comment, zh: "有未闭合的注释；请用 */ 闭合"}
"leaves a quotation open; close it with %s": {code: userdb.open_quotation, zh: "有未闭合的引号；请用 %s 闭合"}
"no answer came to the commit": {code: userdb.commit_lost, zh: "提交后没有收到应答"}
