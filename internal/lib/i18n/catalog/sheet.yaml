# Only the console reads the Chinese, so a remedy names a field of its form where the English names a flag.
"causes|%s. %s": "%s。%s"
"%s on line %d": {code: sheet.value_on_line, zh: "第 %[2]d 行的 %[1]s"}
"sheet %s: %w": {code: sheet.in_sheet, zh: "工作表 %s：%w"}
"remedy|%s, or %s": {code: sheet.or_remedy, zh: "%s，或%s"}

# The file.
"the file is larger than the limit of %d GiB; split it": {code: sheet.file_too_large, zh: "文件超过了 %d GiB 的上限；请拆分"}
"this is an old .xls workbook, or one encrypted with a password; save it as .xlsx without a password, or as CSV": {code: sheet.old_workbook, zh: "这是旧版 .xls 或已加密的工作簿；请另存为不带密码的 .xlsx 或 CSV"}
"the file is compressed with gzip; unpack it first": {code: sheet.compressed, zh: "文件经过 gzip 压缩；请先解压"}
"the file is not a workbook, so it has no sheets; leave out --sheet": {code: sheet.not_a_workbook, zh: "该文件不是工作簿，没有工作表；请把“工作表”留空"}
"the file is empty; check the export that made it": {code: sheet.empty_file, zh: "文件是空的；请检查导出过程"}
"the file is one JSON document; write one object on each line, as jq -c '.[]' does": {code: sheet.one_json_document, zh: "该文件是一整个 JSON 文档；请每行写一个对象，可用 jq -c '.[]' 转换"}
"the file is HTML or XML, whatever its name; open it in a spreadsheet, and save it as .xlsx or CSV": {code: sheet.html, zh: "该文件实际是 HTML 或 XML；请用表格软件打开，另存为 .xlsx 或 CSV"}
"it has no rows; check the export that made it": {code: sheet.no_rows, zh: "没有任何行；请检查导出过程"}
"the workbook is damaged, or is not xlsx (%w); save it again as .xlsx or CSV": {code: sheet.damaged_workbook, zh: "工作簿已损坏，或不是 xlsx（%w）；请另存为 .xlsx 或 CSV"}
"the workbook is larger than the limit of %d MiB; save it as CSV": {code: sheet.workbook_too_large, zh: "工作簿超过了 %d MiB 的上限；请另存为 CSV"}
"the workbook unpacks to more than the limit of %d GiB; save it as CSV": {code: sheet.unpacks_too_large, zh: "工作簿解压后超过了 %d GiB 的上限；请另存为 CSV"}
"the workbook unpacks to more than the limit of %d times its size; save it as CSV": {code: sheet.unpacks_too_far, zh: "工作簿解压后超过了原大小 %d 倍的上限；请另存为 CSV"}
"the workbook holds more than the limit of %d MiB of distinct text; save it as CSV": {code: sheet.too_much_text, zh: "工作簿中不重复的文本超过了 %d MiB 的上限；请另存为 CSV"}
"it has more than the limit of %d merged ranges; split it": {code: sheet.too_many_merges, zh: "合并区域超过了 %d 个的上限；请拆分"}
"it has no part %s": {code: sheet.missing_part, zh: "缺少 %s"}
"it has no visible sheet": {code: sheet.no_visible_sheet, zh: "没有可见的工作表"}
"%s lists more than %d things": {code: sheet.index_too_long, zh: "%s 中的条目超过了 %d 个"}
"a cell's text is missing": {code: sheet.missing_text, zh: "有单元格的文本缺失"}
"several sheets have the columns; give --sheet one of %s": {code: sheet.several_sheets, zh: "多个工作表都有所需的列；请在“工作表”中填写其一：%s"}
"there is no sheet %s; give --sheet one of %s": {code: sheet.no_such_sheet, zh: "工作表 %s 不存在；请在“工作表”中填写其一：%s"}

# The header.
"--column names %s, which is not read; choose %s": {code: sheet.unknown_column, zh: "“指定表头”中的 %s 不是可读取的列；请用 %s"}
"it holds the date %s, so it is not a header; add a header, or reword that cell": {code: sheet.date_in_header, zh: "该行含有日期 %s，因此不是表头；请添加表头，或改写该单元格"}
"line %d looks like data, but stands above the header on line %d; put one header above all the rows, or remove the line if it is a title": {code: sheet.data_above_header, zh: "第 %d 行像是数据，却在第 %d 行的表头之上；请把表头放在所有数据之上，如是标题则删除该行"}
"the header %s seems to name a zone, which is not read from there; give that zone with --zone, and confirm the column with --column %s=HEADER": {code: sheet.zone_in_header, zh: "表头 %s 似乎写明了时区，但时区不从表头读取；请在“时区”中填写，并在“指定表头”中填写 %s=表头 以确认该列"}
"both %s and %s could be the %s; choose with --column %[3]s=HEADER": {code: sheet.ambiguous_column, zh: "%s 和 %s 都可能是 %s 列；请在“指定表头”中填写 %[3]s=表头"}
"columns %d and %d are both headed %s; rename or remove one": {code: sheet.repeated_header, zh: "第 %d 列和第 %d 列的表头都是 %s；请改名或删除其中一列"}
"there is no column %s among %s; check --column %s": {code: sheet.no_such_header, zh: "找不到 %s 列，现有的列为 %s；请检查“指定表头”中的 %s"}
"there is no column %s among %s; add one, or name it with --column %s=HEADER": {code: sheet.missing_column, zh: "找不到 %s 列，现有的列为 %s；请添加该列，或在“指定表头”中填写 %s=表头"}
"%w. Also missing: %s": {code: sheet.also_missing, zh: "%w。还缺少：%s"}

# A row.
"the quote that opens column %d is not closed at the end of its cell; close it, and write a quote inside a cell as \"\"": {code: sheet.unclosed_quote, zh: "第 %d 列开头的引号没有在单元格末尾闭合；请补上，单元格内的引号请写成 \"\""}
"it has more than the limit of %d columns; remove some": {code: sheet.too_many_columns, zh: "超过了 %d 列的上限；请删除一些列"}
"it is past the limit of %d columns or %d MiB; shorten it": {code: sheet.row_too_large, zh: "超过了 %d 列或 %d MiB 的上限；请缩短"}
"it has %d cells where %d are expected; put quotes around a value that holds the separator": {code: sheet.too_many_cells, zh: "有 %d 个单元格，应为 %d 个；含有分隔符的值请加上引号"}
"it has characters that were lost when it was saved in a wrong encoding; type them again, or export it again": {code: sheet.lost_characters, zh: "含有因编码错误而丢失的字符；请重新输入，或重新导出"}
"it is not one JSON object (%s); write one whole object on each line": {code: sheet.not_one_object, zh: "不是一个 JSON 对象（%s）；请每行写一个完整的对象"}
"it does not begin with {": {code: sheet.no_opening_brace, zh: "不以 { 开头"}
"it has too many names": {code: sheet.too_many_names, zh: "字段过多"}
"more follows it": {code: sheet.more_after_object, zh: "其后还有内容"}

# A cell.
"it is empty; fill it in, or remove the row": {code: sheet.empty_cell, zh: "不能为空；请填写，或删除该行"}
"%s is a formula's error; mend the formula": {code: sheet.formula_error, zh: "%s 是公式的错误值；请修正该公式"}
"%s is not text or a number; give one of those": {code: sheet.id_not_text, zh: "%s 不是文本或数字；请改用其中一种"}
"%s holds a line break or another control character; remove it": {code: sheet.control_character, zh: "%s 含有换行或其他控制字符；请删除"}
"%s was turned into a number, of which a spreadsheet keeps %d digits at most; export it again with the column formatted as text": {code: sheet.rounded, zh: "%s 已被转成数字，而表格最多保留 %d 位；请把该列设为文本后重新导出"}
"%s looks like a spreadsheet's count of days, which may start in 1900 or 1904; give the workbook itself, or export the column formatted as dates": {code: sheet.count_of_days, zh: "%s 像是表格的日期序列号；请直接上传 xlsx，或把该列设为日期后重新导出"}
"%s is not a date and time; write it like 2027-03-01 09:00 or 2027-03-01T09:00:00+08:00": {code: sheet.not_a_time, zh: "%s 不是日期或时间；请写成 2027-03-01 09:00"}
"%s has the abbreviation %s, which may stand for several zones; give the zone that used it then, as in --zone Asia/Shanghai, or write an offset": {code: sheet.zone_abbreviation, zh: "%s 中的缩写 %s 可能指多个时区；请在“时区”中填写当时使用该缩写的时区，或改写成时差"}
"%s names no zone; say whose clocks it was read from, as in --zone Asia/Shanghai": {code: sheet.no_zone, zh: "%s 没有写明时区；请在“时区”中填写，如 Asia/Shanghai"}
"%s has day and month in another order than %s; write them all alike, or give --date-order to list those that differ": {code: sheet.mixed_date_orders, zh: "%s 的日、月顺序与 %s 不同；请统一写法，或选择“日期顺序”以列出不一致的行"}
"%s can be read as more than one date, and nothing in its column tells which; give --date-order %s": {code: sheet.ambiguous_date, zh: "%s 有不止一种读法，整列也无法判断；请在“日期顺序”中选择 %s"}
"%s under %s has another date; choose one column with --column %s=HEADER, or make them agree": {code: sheet.clock_has_other_date, zh: "%[2]s 列中的 %[1]s 是另一个日期；请在“指定表头”中填写 %[3]s=表头 以选定一列，或把两列改成一致"}
"%s under %s is a second time for the row; keep one": {code: sheet.second_clock, zh: "%[2]s 列中的 %[1]s 是该行的第二个时间；请只保留一个"}
"%s under %s may be in the zone that its header names; move that from the header to --zone": {code: sheet.clock_in_zone, zh: "%[2]s 列中的 %[1]s 可能属于表头所写的时区；请把时区从表头移到“时区”中"}
"%s under %s is not a time of day for the date; write it like 09:00": {code: sheet.not_a_clock, zh: "%[2]s 列中的 %[1]s 不是该日期的时刻；请写成 09:00"}
"%s, or give that column another header to have it kept as text": {code: sheet.or_rename_column, zh: "%s，或给该列换一个表头，以作为文本保留"}

# Writing.
"it does not fit in xlsx": {code: sheet.too_large_for_xlsx, zh: "xlsx 容纳不下"}
"there is no format %q": {code: sheet.unknown_format, zh: "没有 %q 这种格式"}
"%w: a sheet holds %d rows under its header; export it as CSV or JSON Lines, or narrow the filter": {code: sheet.too_many_rows_for_xlsx, zh: "%w：一个工作表在表头之下最多 %d 行；请导出为 CSV 或 JSON Lines，或缩小筛选范围"}
"%w: a cell holds %d characters, and the %s of %s has more; export it as CSV or JSON Lines": {code: sheet.cell_too_long_for_xlsx, zh: "%w：一个单元格最多 %d 个字符，而 %[4]s 的 %[3]s 超出了；请导出为 CSV 或 JSON Lines"}
