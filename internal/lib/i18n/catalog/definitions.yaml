"value|alerts": "告警"
"value|calendars": "日历"
"value|contacts": "联系人"
"value|models": "模型"
"value|parameters": "参数"
"value|policies": "策略"
"value|scans": "扫描"
"value|schedules": "调度"
"value|sources": "数据源"
"value|targets": "目标"
"is empty; give at least one definition": {code: apply.no_documents, zh: "不能为空；请至少提供一个定义"}
"must have one name for each document, in the same order; or leave it out": {code: apply.files_mismatch, zh: "应按相同顺序为每个文档给出一个文件名；或不填此项"}
"may be %d bytes at most; give the name without its folder": {code: apply.file_name_too_long, zh: "最多 %d 字节；请只填文件名，不含目录"}
"%s is defined twice; keep one": {code: apply.defined_twice, zh: "%s 定义了两次；请只保留一个"}
"there is already a %s; choose another name, or edit that one": {code: definition.exists, zh: "%s 已存在；请换一个名称，或编辑现有的"}
"%s is no longer at version %d; read it again, and redo your change": {code: definition.version_conflict, zh: "%s 已不是版本 %d；请重新读取后再修改"}
"%s is still used by %s; change or delete that first": {code: definition.in_use, zh: "%s 仍被%s 使用；请先修改或删除后者"}
"dependants|%d more": {code: definition.more_dependants, zh: "另外 %d 个"}
"this change of %s would break %s; change or delete what depends on it first, or change both in one apply": {code: definition.breaks_dependants, zh: "对%s 的这次修改会使%s 失效；请先修改或删除依赖它的定义，或在同一次 apply 中一起修改"}
"a definition may be %d KiB at most; make it smaller": {code: definition.too_large, zh: "定义最多 %d KiB；请缩小"}
"has no use, since %s cannot be paused; remove it": {code: definition.not_pausable, zh: "%s不能暂停，此项没有作用；请删除"}
"differs from the kind in the path; leave it out": {code: definition.kind_differs, zh: "与路径中的类型不一致；请不要填写"}
"differs from the name in the path; leave it out": {code: definition.name_differs, zh: "与路径中的名称不一致；请不要填写"}
"must be 1 to 100 letters, digits, single spaces or the marks . _ - ' · ( ), and start with a letter or a digit": {code: definition.bad_contact_name, zh: "应为 1 到 100 个字母、汉字、数字、单个空格或符号 . _ - ' · ( )，且以字母、汉字或数字开头"}
"must be 1 to 100 letters, digits, dots, hyphens or underscores, and start with a letter or a digit": {code: definition.bad_name, zh: "应为 1 到 100 个字母、数字、点、连字符或下划线，且以字母或数字开头"}
"there is no %s; see what exists with: duly get %s": {code: definition.not_found, zh: "%s 不存在；可用 duly get %s 查看现有的"}
"enter it again, or give this node that key in %s": {code: definition.lost_secret_remedy, zh: "请重新填写，或通过 %s 为此节点提供该主密钥"}
"%s (key %s)": {code: definition.field_under_key, zh: "%s（主密钥 %s）"}
"cannot decrypt %s; %w": {code: definition.lost_secret, zh: "无法解密 %s；%w"}
"must be one line of up to %d bytes; shorten it": {code: definition.bad_pause_reason, zh: "应为一行，最多 %d 字节；请缩短"}
"is false, but %s paused %s at %s, which this copy does not show; leave paused out, and resume it when that is safe": {code: definition.unseen_pause, zh: "为 false，但 %[1]s 已于 %[3]s 暂停了%[2]s，而这份副本中没有这次暂停；请去掉 paused，确认安全后再恢复"}
"%s has no version %d; its versions run from 1 to %d": {code: definition.no_such_version, zh: "%s 没有版本 %d；现有版本为 1 到 %d"}
"right|save %s": {code: right.save_kind, zh: "保存%s"}
"only an admin may %s; use a token with the role admin": {code: right.needs_admin, zh: "只有管理员可以%s；请使用角色为 admin 的令牌"}
"version %d of %s cannot be brought back: %s": {code: definition.cannot_roll_back, zh: "无法恢复%[2]s 的版本 %[1]d：%[3]s"}
"%s has already been rolled back from version %d, by %s at %s, and this would bring that version back; name the version that you want with --to, or with \"version\" in the API": {code: definition.already_rolled_back, zh: "%[1]s 已由 %[3]s 于 %[4]s 从版本 %[2]d 回滚，再次回滚会恢复该版本；请用 --to（API 中为 \"version\"）指明想要的版本"}
"there is no %s; define it first, or in the same apply": {code: definition.unknown_reference, zh: "%s 不存在；请先创建"}
"%s leads back to %s, which would never end; break the circle": {code: definition.circular, zh: "%s 又引用回%s，形成了循环；请打破循环"}
"holds a new secret, which cannot be stored safely: %s. Or write it as ${secret.NAME}": {code: definition.no_key_for_secret, zh: "含有新的密钥，但无法安全存储：%s。也可以写成 ${secret.NAME}"}
