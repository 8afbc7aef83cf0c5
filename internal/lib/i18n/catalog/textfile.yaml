"line %d: %s": {code: file.on_line, zh: "第 %d 行：%s"}
"the file is not valid in the encoding that its byte-order mark names; save it again as UTF-8": {code: file.mark_mismatch, zh: "文件内容与其字节顺序标记（BOM）所示的编码不符；请重新另存为 UTF-8"}
"the file is not %s text; if it is UTF-8, give --encoding utf-8, or else name its encoding": {code: file.not_named_encoding, zh: "该文件不是 %s 文本；如果是 UTF-8，请将编码设为 utf-8，否则请指定它的编码"}
"the file is not %s text; save it as UTF-8, or name its encoding. A CSV from Chinese Excel needs --encoding gb18030": {code: file.not_utf8, zh: "该文件不是 %s 文本；请另存为 UTF-8，或选择它的编码。中文版 Excel 保存的 CSV 是 gb18030"}
"%s is not an encoding; give one such as utf-8, gb18030, big5, shift_jis or windows-1252": {code: file.unknown_encoding, zh: "%s 不是编码名称；请填写 utf-8、gb18030、big5、shift_jis 或 windows-1252 等"}
"line %d is longer than the limit of %d MiB; shorten it": {code: file.line_too_long, zh: "第 %d 行超过了 %d MiB 的上限；请缩短"}
