"the source %s is not a database; name one of the type postgres, mysql or sqlite": {code: source.not_a_database, zh: "数据源 %s 不是数据库；请填写 postgres、mysql 或 sqlite 类型的数据源"}
"the source %s cannot be used by this node: %w": {code: source.unusable_on_node, zh: "本节点无法使用数据源 %s：%w"}
"the source cannot be asked for one item": {code: source.cannot_find_one, zh: "该数据源不支持查询单个条目"}
"it is in doubt whether the item is still there": {code: source.item_in_doubt, zh: "无法确定条目是否还在"}
"the service is throttling requests until %s": {code: source.throttled, zh: "服务正在限流，直到 %s"}
