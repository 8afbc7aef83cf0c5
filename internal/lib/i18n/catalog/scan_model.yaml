# A scan's model: its settings, its provider's refusals, and answers that are rejected.
"the model's answer is not a JSON object; try format: json_schema, or another model": {code: model.not_json, zh: "模型的回答不是 JSON 对象；请尝试 format: json_schema，或换一个模型"}
"the model's answer was rejected: %q %w": {code: model.answer_rejected, zh: "模型的回答不合要求：%q %w"}
"answer|is missing": {code: model.field_missing, zh: "缺失"}
"answer|is not %s": {code: model.field_wrong_type, zh: "不是%s"}
"is longer than %d KiB; ask for less in the prompt": {code: model.field_too_long, zh: "超过 %d KiB；请在 prompt 中让它少写一些"}
"answer|contains the NUL character": {code: model.field_has_nul, zh: "含有 NUL 字符"}
"is a quotation that is not in the item": {code: model.quote_not_found, zh: "引用的内容不在条目中"}
"the model gave %w; check the provider, raise the model's timeout, or turn its thinking off in options": {code: model.no_answer, zh: "请求模型失败：%w；请检查服务商，调高模型的 timeout，或在 options 中关闭思考"}
"the model was not asked: %w; check its url": {code: model.not_asked, zh: "未能向模型发出请求：%w；请检查它的 url"}
"must be a list of names, or an object that gives each name a type or a list of words, such as {risk: [low, high], why: text}": {code: model.fields_malformed, zh: "应为名称列表，或为每个名称指定类型或可选词的对象，如 {risk: [low, high], why: text}"}
"must name 1 to %d things for the model to answer, such as {risk: [low, high], why: text}": {code: model.fields_count, zh: "须列出 1 到 %d 个要模型回答的字段，如 {risk: [low, high], why: text}"}
"the name %s must be 1 to 64 letters, digits or underscores, and not start with a digit": {code: model.field_name_invalid, zh: "名称 %s 应为 1 到 64 个字母、数字或下划线，且不能以数字开头"}
"must be a list of allowed words, or %s": {code: model.field_type_invalid, zh: "应为可选词的列表，或 %s"}
"must list 1 to %d words, each of 1 to %d bytes": {code: model.words_invalid, zh: "须列出 1 到 %d 个词，每个 1 到 %d 字节"}
"is required; give the provider's name for the model": {code: model.name_required, zh: "必填；请填写服务商给该模型的名称"}
"holds a line break or a control character; remove it": {code: model.key_has_control, zh: "含有换行或控制字符；请将其删除"}
"gives the model a tool, which a hostile item could make it use; remove it": {code: model.option_tool, zh: "会给模型提供工具，恶意条目可能诱使它调用；请删除"}
"is set by Duly, which streams where the provider demands it; remove it": {code: model.option_stream, zh: "由 Duly 设置，服务商要求时会自动使用流式输出；请删除"}
"would get round the scan's budget; set max_tokens beside options instead": {code: model.option_limit, zh: "会绕过扫描的预算；请改为在 options 之外设置 max_tokens"}
"is set by Duly from the scan's enrich.fields; remove it, and set format if need be": {code: model.option_shape, zh: "由 Duly 根据扫描的 enrich.fields 设置；请删除，如有需要请设置 format"}
"changes the answer, of which Duly reads one whole text; remove it": {code: model.option_changes_answer, zh: "会改变回答的形式，而 Duly 只读取一段完整的文本；请删除"}
"is a setting of its own; set model beside options instead": {code: model.option_model, zh: "是单独的设置；请改为在 options 之外设置 model"}
"is set by Duly; write the text in the scan's enrich.prompt": {code: model.option_messages, zh: "由 Duly 设置；请把内容写在扫描的 enrich.prompt 中"}
"is known only to the providers' libraries; put its members directly in options": {code: model.option_extra_body, zh: "只有服务商的 SDK 认识它；请把其中的成员直接写在 options 中"}
"has a member without a name; remove it": {code: model.option_unnamed, zh: "含有没有名称的成员；请删除"}
"is sent as it is written, and takes no secret; put a key in api_key": {code: model.option_secret, zh: "会原样发送，不能引用密钥；请把密钥填在 api_key 中"}
"the model's reply was cut short, or is over %d MiB; raise its timeout, or lower its max_tokens": {code: model.reply_incomplete, zh: "模型的响应不完整，或超过 %d MiB；请调高它的 timeout，或调低它的 max_tokens"}
"the reply is not a chat completion; check the model's url: %s": {code: model.not_a_completion, zh: "响应不是对话补全的结果；请检查模型的 url：%s"}
"the model refused to answer: %s": {code: model.refused, zh: "模型拒绝回答：%s"}
"the model's answer, with its thinking, was cut off at %d tokens; turn thinking off in its options, or raise %s": {code: model.cut_off_thinking, zh: "模型的回答连同思考在 %d 个 token 处被截断；请在 options 中关闭思考，或调高 %s"}
"the model's answer was cut off at %d tokens; ask for less, or raise %s": {code: model.cut_off, zh: "模型的回答在 %d 个 token 处被截断；请让它少写一些，或调高 %s"}
"the provider's content filter withheld the answer": {code: model.content_filter, zh: "回答被服务商的内容审核拦截"}
"the model asked for a tool, and it has none; use another model": {code: model.wants_tool, zh: "模型要求调用工具，但它没有可用的工具；请换一个模型"}
"the provider broke the answer off (%s)": {code: model.aborted, zh: "服务商中断了回答（%s）"}
"the model's answer is empty": {code: model.empty_answer, zh: "模型的回答为空"}
"the provider refused the key (HTTP 401); check the model's api_key": {code: model.key_refused, zh: "服务商拒绝了密钥（HTTP 401）；请检查模型的 api_key"}
"the provider wants payment; top up the account (%s)": {code: model.unpaid, zh: "服务商要求付费；请为账户充值（%s）"}
"the provider is busy or failing (%s)": {code: model.provider_busy, zh: "服务商繁忙或出现故障（%s）"}
"the provider refused the request; if it takes no schema, set format: json_object (%s)": {code: model.schema_refused, zh: "服务商拒绝了请求；如果它不支持 schema，请设置 format: json_object（%s）"}
"the provider refused the request; check that this model takes the options given (%s)": {code: model.options_refused, zh: "服务商拒绝了请求；请确认该模型支持所填的 options（%s）"}
"the provider refused the request; check the model's url, model and api_key (%s)": {code: model.request_refused, zh: "服务商拒绝了请求；请检查模型的 url、model 和 api_key（%s）"}
"answer|a short string": {code: model.type_text, zh: "简短的字符串"}
"answer|a number": {code: model.type_number, zh: "数字"}
"answer|a whole number": {code: model.type_integer, zh: "整数"}
"answer|true or false": {code: model.type_boolean, zh: "布尔值"}
"answer|a string copied word for word from the records, or an empty one if nothing fits": {code: model.type_quote, zh: "从记录中逐字摘录的字符串（没有合适的内容时为空）"}
"answer|one of the strings %q": {code: model.type_words, zh: "以下字符串之一：%q"}
