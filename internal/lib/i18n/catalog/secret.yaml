"names a secret inside {{ }}; move it out of the braces": {code: secret.in_expression, zh: "在 {{ }} 中引用了密钥；请把它移到花括号之外"}
"is masked, and no saved secret stands behind the mask; give the value, or ${secret.NAME}": {code: secret.nothing_behind_mask, zh: "是掩码，但没有对应的已保存密钥；请填写实际的值，或 ${secret.NAME}"}
"is masked, and this node lacks the key to decrypt the saved secret; enter it again, or bring that key back": {code: secret.mask_needs_key, zh: "是掩码，而此节点缺少解密已保存密钥所需的主密钥；请重新填写，或找回该主密钥"}
"has a malformed reference; write ${secret.NAME}, where NAME is a letter and then letters, digits or underscores": {code: secret.bad_reference, zh: "密钥引用的格式有误；请写成 ${secret.NAME}，NAME 以字母开头，其后为字母、数字或下划线"}
"the secret %s cannot be read; make %s in --secrets-dir a file that the server may read": {code: secret.unreadable, zh: "无法读取密钥 %s；请确保 --secrets-dir 下的 %s 是服务器有权读取的文件"}
"the server has no secret %s; set %s in its environment, or put it in the file %s under --secrets-dir": {code: secret.missing, zh: "服务器上没有密钥 %s；请设置环境变量 %s，或把它写入 --secrets-dir 下的文件 %s"}
# These are what instead:"…" tags say.
"bind a field as :NAME": {code: template.remedy.bind_field, zh: "请用 :NAME 绑定字段"}
"make a target for each topic": {code: template.remedy.target_per_topic, zh: "请为每个 topic 各建一个目标"}
"put what varies in routing_key": {code: template.remedy.routing_key, zh: "请把可变的部分放到 routing_key 中"}
"read the payload from standard input": {code: template.remedy.standard_input, zh: "请从标准输入读取载荷"}
"read the payload from standard input, or a variable such as DULY_BUSINESS_DATE": {code: template.remedy.standard_input_or_variable, zh: "请从标准输入读取载荷，或读取 DULY_BUSINESS_DATE 等环境变量"}
