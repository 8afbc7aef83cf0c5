"a comment starts with #, not //": {code: yaml.slash_comment, zh: "注释应以 # 开头，而不是 //"}
"a definition must be a mapping with a kind and a name; put a line of --- between definitions": {code: yaml.not_mapping, zh: "定义应为含有 kind 和 name 的映射；多个定义之间请用一行 --- 分隔"}
"aliases expand to too much text; use fewer of them": {code: yaml.aliases_too_large, zh: "别名展开后的内容过多；请减少别名"}
"nested more than %d levels deep, or an alias holds itself; flatten it": {code: yaml.too_deep, zh: "嵌套超过 %d 层，或别名引用了自身；请减少层级"}
"this tag is not supported; put text that starts with ! in quotes": {code: yaml.unsupported_tag, zh: "不支持此标签；以 ! 开头的文本请加上引号"}
"a key must be text; put a value that starts with {{ in quotes": {code: yaml.key_not_text, zh: "键应为文本；以 {{ 开头的值请加上引号"}
"the key %s is already on line %d; remove one, or put a line of --- between definitions": {code: yaml.duplicate_key, zh: "键 %s 已在第 %d 行出现；请删除一个，或用一行 --- 分隔不同的定义"}
"<< merges more than %d keys; use fewer aliases": {code: yaml.merge_too_large, zh: "<< 合并的键超过 %d 个；请减少别名"}
"<< takes a mapping or a list of mappings, such as *defaults": {code: yaml.bad_merge, zh: "<< 的值应为映射或映射的列表，如 *defaults"}
"%s: holds no definitions; write each as YAML or JSON with a kind and a name, in a .yaml, .yml or .json file": {code: yaml.no_definitions, zh: "%s：没有任何定义；请在 .yaml、.yml 或 .json 文件中用 YAML 或 JSON 书写，每个定义都要有 kind 和 name"}
"the definitions come to more than %d MiB; apply fewer at a time": {code: yaml.too_many_bytes, zh: "定义合计超过 %d MiB；请分批应用"}
"there are more than %d definitions; apply fewer at a time": {code: yaml.too_many_definitions, zh: "定义超过 %d 个；请分批应用"}
"there are more than %d lines of ---; remove the empty definitions": {code: yaml.too_many_separators, zh: "--- 超过 %d 行；请删除空的定义"}
"the file is not UTF-8 text; save it as UTF-8": {code: yaml.not_text, zh: "该文件不是 UTF-8 文本；请另存为 UTF-8"}
"this line holds a control character; remove it, or write it as an escape such as \"\\u001b\"": {code: yaml.control_character, zh: "此行含有控制字符；请删除，或写成 \"\\u001b\" 这样的转义形式"}
"the file is not valid YAML": {code: yaml.invalid, zh: "该文件不是有效的 YAML"}
"an alias names no anchor; put text that starts with * in quotes": {code: yaml.unknown_anchor, zh: "别名没有对应的锚点；以 * 开头的文本请加上引号"}
"this tag is not valid here; put text that starts with ! in quotes": {code: yaml.misplaced_tag, zh: "此处不能使用该标签；以 ! 开头的文本请加上引号"}
"%s (%s that starts on line %d)": {code: yaml.context, zh: "%s（%s，始于第 %d 行）"}
"not valid YAML: %s; %s": {code: yaml.syntax, zh: "不是有效的 YAML：%s；%s"}
"check the indentation and the quotes": {code: yaml.remedy.indentation, zh: "请检查缩进、引号和括号"}
"indent line %d with spaces, not tabs": {code: yaml.remedy.tabs, zh: "第 %d 行请用空格缩进，不要用制表符"}
"start the comment on line %d with #, not //": {code: yaml.remedy.comment, zh: "第 %d 行的注释请以 # 开头，而不是 //"}
"remove the Markdown fence": {code: yaml.remedy.fence, zh: "请删除 Markdown 的代码块标记"}
"replace the no-break space on line %d with a plain one": {code: yaml.remedy.no_break_space, zh: "请把第 %d 行的不换行空格换成普通空格"}
"replace the full-width colon on line %d with a plain one and a space": {code: yaml.remedy.wide_colon, zh: "请把第 %d 行的全角冒号换成半角冒号加一个空格"}
"put text that starts with *, such as a cron expression, in quotes": {code: yaml.remedy.star, zh: "以 * 开头的文本（如 cron 表达式）请加上引号"}
"this definition has more than %d MiB, or more than %d commas, colons, brackets and other marks; shorten its lists, or put a line of --- between definitions": {code: yaml.definition_too_large, zh: "此定义超过 %d MiB，或逗号、冒号、括号等符号超过 %d 个；请缩短其中的列表，或用一行 --- 分隔不同的定义"}
"a definition must be a JSON object": {code: definition.not_object, zh: "定义应为 JSON 对象"}
