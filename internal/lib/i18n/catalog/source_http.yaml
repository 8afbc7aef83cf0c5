"%w (HTTP %d)": {code: http_source.throttled, zh: "%w（HTTP %d）"}
"it then got another answer": {code: http_source.answer_changed, zh: "再次请求时得到了不同的响应"}
"%w (%w), since %w": {code: http_source.in_doubt, zh: "%w（%w），因为%w"}
"it gives another item": {code: http_source.another_item, zh: "返回的是另一个条目"}
"an item is %s, not an object; check request.items": {code: http_source.item_not_object, zh: "条目是%s，而不是对象；请检查 request.items"}
"the item has no time or number in %s; check changes.column, and that the request asks for that field": {code: http_source.no_version, zh: "条目的 %s 中没有时间或数字；请检查 changes.column，并确认请求包含该字段"}
"an item has no text or number in %s; as key, name a field that every item has": {code: http_source.no_key, zh: "有条目的 %s 中没有文本或数字；请把 key 设为每个条目都有的字段"}
"an item's %s is longer than %d bytes or holds a NUL; choose another key": {code: http_source.bad_key, zh: "有条目的 %s 超过 %d 字节或含有 NUL 字符；请换一个 key"}
"gave %s, not true or false; compare the value with something": {code: http_source.not_boolean, zh: "结果是%s，而不是 true 或 false；请把该值与其他值比较"}
"gave %s, not a list; name the reply's list, and add ?? [] if the service leaves out an empty one": {code: http_source.not_list, zh: "结果是%s，而不是列表；请指向响应中的列表；如果服务会省略空列表，请加上 ?? []"}
"the key %s is in the page twice; choose a key that tells items apart": {code: http_source.repeated_key, zh: "键 %s 在同一页中出现了两次；请选择能区分条目的 key"}
"gave %s, not a path, a URL or nil; for a page's number or token, write withQuery(url, \"NAME\", VALUE)": {code: http_source.bad_next, zh: "结果是%s，而不是路径、URL 或 nil；如是页码或翻页令牌，请写成 withQuery(url, \"NAME\", VALUE)"}
"the saved position is not an http source's; make a new scan for a source of another type": {code: http_source.foreign_position, zh: "保存的读取位置不属于 http 数据源；更换数据源类型时请新建扫描"}
"leads to a page that has been read already; make it give nil on the last page": {code: http_source.page_loop, zh: "指向了已经读过的页；请让它在最后一页返回 nil"}
"led to the same reply again; check the name of the service's paging parameter": {code: http_source.same_reply, zh: "又得到了相同的响应；请检查该服务的分页参数名"}
"gave %s; make it give text, a number or nil": {code: http_source.bad_cursor, zh: "结果是%s；请让它返回文本、数字或 nil"}
"the listing fails too: %w": {code: http_source.listing_failed, zh: "列表请求也失败了：%w"}
"the listing still has it; check request.item, and that the service still offers that path": {code: http_source.still_listed, zh: "列表中仍有该条目；请检查 request.item，并确认服务仍提供该路径"}
"the listing is too long to look through now; the next full pass will tell": {code: http_source.listing_too_long, zh: "列表太长，现在无法查完；下一次全量读取后即可确定"}
"the listing has no other item to compare it with; check the source's credentials and their rights": {code: http_source.no_other_item, zh: "列表中没有其他条目可供对照；请检查数据源的凭据及其权限"}
"asking for another item fails: %w": {code: http_source.other_item_failed, zh: "请求另一个条目时失败：%w"}
"items that are listed are refused too; check request.item, that the service still offers that path, and the credentials' rights": {code: http_source.listed_items_refused, zh: "列表中的条目同样被拒绝；请检查 request.item、服务是否仍提供该路径，以及凭据的权限"}
"is required for an http source; give its path and items": {code: http_source.request_required, zh: "http 数据源必填；请填写其中的 path 和 items"}
"must begin with /, since it is added to the source's url": {code: http_source.relative_path, zh: "必须以 / 开头，因为它会接在数据源的 url 之后"}
"is for an SQL source; remove it": {code: http_source.query_unused, zh: "仅用于 SQL 数据源；请删除"}
"is for a files source; remove it": {code: http_source.files_unused, zh: "仅用于 files 数据源；请删除"}
"is required; name the field that tells items apart, such as id": {code: http_source.key_required, zh: "必填；请填写用于区分条目的字段，如 id"}
"is required; give the first page's path, such as /items": {code: http_source.path_required, zh: "必填；请填写第一页的路径，如 /items"}
"is required; give the reply's list, such as body or body.results": {code: http_source.items_required, zh: "必填；请填写响应中的列表，如 body 或 body.results"}
"is the same for every item; put {{ key }} in it": {code: http_source.item_without_key, zh: "对所有条目都相同；请在其中加入 {{ key }}"}
"is required with item_object or not_found; give one item's path, such as /items/{{ key }}": {code: http_source.item_required, zh: "填了 item_object 或 not_found 就必须填写；请填写单个条目的路径，如 /items/{{ key }}"}
"is required, since request.path uses since; name the field with an item's last change": {code: http_source.changes_column_required, zh: "必填，因为 request.path 用到了 since；请填写记录条目最后修改时间的字段"}
"is required, since request.path uses cursor; say where a reply has it, such as body.sync_token": {code: http_source.cursor_required, zh: "必填，因为 request.path 用到了 cursor；请指明它在响应中的位置，如 body.sync_token"}
"is never sent; put {{ cursor }} in request.path": {code: http_source.cursor_unused, zh: "从不会被发送；请在 request.path 中加入 {{ cursor }}"}
"would still read everything; put {{ since }} or {{ cursor }} in request.path": {code: http_source.changes_unused, zh: "仍会读取全部数据；请在 request.path 中加入 {{ since }} 或 {{ cursor }}"}
"moves since back, which request.path does not use; remove it, since a cursor cannot be moved": {code: http_source.lookback_unused, zh: "用于把 since 往前推，但 request.path 没有用到 since；游标无法回退，请删除"}
"%w, which reports a failure; if that is data, give a request.check over body": {code: http_source.reports_failure, zh: "%w，响应报告了失败；如果这只是数据，请设置针对 body 的 request.check"}
"%w; check the source's credentials and their rights": {code: http_source.unauthorized, zh: "%w；请检查数据源的凭据及其权限"}
"%w, after a failed sign-in; see whether the source's credentials have expired": {code: http_source.sign_in_failed, zh: "%w，且此前登录失败；请确认数据源的凭据是否已过期"}
"the reply is larger than %d MiB; ask for fewer items or fields": {code: http_source.reply_too_large, zh: "响应超过 %d MiB；请减少请求的条目或字段"}
"%w, which is not JSON; check the path, and that the credentials need no sign-in page": {code: http_source.not_json, zh: "%w，这不是 JSON；请检查路径，并确认使用该凭据无需经过登录页"}
"does not hold, so the reply is not believed; see whether the source's credentials have expired": {code: http_source.check_failed, zh: "不成立，因此不采信该响应；请确认数据源的凭据是否已过期"}
"reply|text": {code: http_source.value_text, zh: "文本"}
"reply|a list": {code: http_source.value_list, zh: "列表"}
"reply|an object": {code: http_source.value_object, zh: "对象"}
"holds one of the source's secrets, and so cannot be stored; build it from the page's token with withQuery": {code: http_source.secret_in_cursor, zh: "含有数据源的密钥，因此不能保存；请用 withQuery 根据翻页令牌来构造"}
