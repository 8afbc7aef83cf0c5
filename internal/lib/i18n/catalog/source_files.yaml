"is required; name a folder within one given with --allow-files": {code: files.path_required, zh: "必填；请填写 --allow-files 所指目录之内的一个目录"}
"is not within a folder that the server may read; start the server with --allow-files and this folder, or one above it": {code: files.path_not_allowed, zh: "不在服务器可读的目录之内；请在启动服务器时用 --allow-files 指定该目录或它的上级目录"}
"the folder %s cannot be read: %w; see that it exists on every node, within --allow-files": {code: files.folder_unreadable, zh: "无法读取目录 %s：%w；请确认每个节点上都有该目录，且在 --allow-files 的范围内"}
"is not known; give one such as gbk, big5, shift_jis, windows-1252 or utf-16le": {code: files.unknown_encoding, zh: "不是已知的编码；请填写 gbk、big5、shift_jis、windows-1252 或 utf-16le 等"}
"the saved position is not a files source's; make a new scan for a source of another type": {code: files.foreign_position, zh: "保存的读取位置不属于 files 数据源；更换数据源类型时请新建扫描"}
"%s is not a pattern; close each [ and {": {code: files.bad_pattern, zh: "%s 不是有效的匹配模式；每个 [ 和 { 都要闭合"}
"%s cannot leave files out; do that in when, or write \\! for a name that begins so": {code: files.negated_pattern, zh: "%s 不能用来排除文件；请在 when 中排除；如果文件名本就以感叹号开头，请写成 \\!"}
"%s can match no file; write a path within the source's folder, such as docs/**/*.md": {code: files.pattern_outside, zh: "%s 匹配不到任何文件；请填写数据源目录之内的路径，如 docs/**/*.md"}
"the file is larger than %d MiB; split it, or leave it out of files": {code: files.too_large, zh: "文件超过 %d MiB；请拆分，或不要把它列入 files"}
"the path %s is not UTF-8, or is longer than %d bytes; rename the file": {code: files.bad_name, zh: "路径 %s 不是 UTF-8，或超过 %d 字节；请给文件改名"}
"the link is not followed (%w); make it a relative one to a file within the source's folder": {code: files.link_not_followed, zh: "未跟随该链接（%w）；请改为相对链接，并指向数据源目录之内的文件"}
"is for an SQL source; choose files with patterns in files": {code: files.query_unused, zh: "仅用于 SQL 数据源；请在 files 中用匹配模式选择文件"}
"is for an http source; choose files with patterns in files": {code: files.request_unused, zh: "仅用于 http 数据源；请在 files 中用匹配模式选择文件"}
"is always path for files; remove it": {code: files.key_fixed, zh: "对文件而言固定为 path；请删除"}
"is always modified for files; remove it": {code: files.changes_column_fixed, zh: "对文件而言固定为 modified；请删除"}
"the file is binary, or UTF-16 without a byte order mark; leave it out of files, save it as UTF-8, or set the source's encoding": {code: files.binary, zh: "该文件是二进制文件，或是没有字节顺序标记（BOM）的 UTF-16；请不要把它列入 files，或另存为 UTF-8，或设置数据源的 encoding"}
"the file is valid UTF-8, and reads otherwise in the source's encoding; save it with a byte order mark, or leave the UTF-8 files to a source without an encoding": {code: files.mixed_encodings, zh: "该文件是有效的 UTF-8，按数据源的编码读取会得到不同的内容；请保存时带上字节顺序标记（BOM），或把 UTF-8 文件交给未设置 encoding 的数据源"}
"line %d is not valid in the file's encoding; save it as UTF-8, set the source's encoding, such as gb18030, or leave it out of files if it is binary": {code: files.invalid_line, zh: "第 %d 行不符合文件的编码；请另存为 UTF-8，或设置数据源的 encoding（如 gb18030）；如是二进制文件，请不要把它列入 files"}
"a folder cannot be listed: %w": {code: files.listing_failed, zh: "无法列出目录：%w"}
