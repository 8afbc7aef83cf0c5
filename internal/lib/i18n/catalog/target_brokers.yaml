"the broker's reply left the partition out": {code: kafka.partition_left_out, zh: "broker 的响应中没有该分区"}
"written to partition %d": {code: kafka.written, zh: "已写入分区 %d"}
"partition %d has no leader": {code: kafka.no_leader, zh: "分区 %d 没有 leader"}
"timed out behind earlier records": {code: kafka.queued_too_long, zh: "排在更早的记录之后，等待超时"}
"the broker did not describe the topic %s": {code: kafka.topic_not_described, zh: "broker 没有返回主题 %s 的信息"}
"the topic %s: %w": {code: kafka.topic_fault, zh: "主题 %s：%w"}
"the topic %s has no partitions yet": {code: kafka.no_partitions, zh: "主题 %s 还没有分区"}
"the broker described only a part of the topic %s": {code: kafka.topic_incomplete, zh: "broker 只返回了主题 %s 的部分信息"}
"must each be a host and a port, such as broker.example.com:9092": {code: kafka.bad_brokers, zh: "每一项都应为主机和端口，如 broker.example.com:9092"}
"is required; list one or more, such as [broker.example.com:9092]": {code: kafka.brokers_required, zh: "必填；请列出一个或多个，如 [broker.example.com:9092]"}
"must be 1 to 249 letters, digits, dots, underscores or hyphens": {code: kafka.bad_topic, zh: "应为 1 到 249 个字母、数字、点、下划线或连字符"}
"must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512": {code: kafka.bad_mechanism, zh: "应为 PLAIN、SCRAM-SHA-256 或 SCRAM-SHA-512"}

"broker|withdrawn": {code: broker.withdrawn, zh: "已撤回"}

"no queue is bound for the routing key %q (%s); declare or bind one": {code: rabbitmq.unroutable, zh: "路由键 %q 没有绑定任何队列（%s）；请声明或绑定一个队列"}
"broker|confirmed": {code: rabbitmq.confirmed, zh: "broker 已确认"}
"the broker did not take the message (nack); a queue may be full": {code: rabbitmq.nack, zh: "broker 没有接收该消息（nack）；可能有队列已满"}
"is required without an exchange; give a queue's name": {code: rabbitmq.routing_key_required, zh: "未填 exchange 时必填；请填写队列的名称"}
"may have %d bytes at most": {code: rabbitmq.name_too_long, zh: "最多 %d 字节"}
"is not a template; put what varies in routing_key": {code: rabbitmq.exchange_not_template, zh: "不是模板；请把会变化的部分写在 routing_key 中"}
"routing_key has %d bytes for this task, and may have %d at most": {code: rabbitmq.routing_key_too_long, zh: "该任务的 routing_key 有 %d 字节，而最多只能有 %d 字节"}
"the broker blocks publishers: %s": {code: rabbitmq.blocked, zh: "broker 正在阻止发布：%s"}
"timed out behind messages that the broker has not confirmed": {code: rabbitmq.queued_too_long, zh: "排在 broker 尚未确认的消息之后，等待超时"}

"stream is empty for this task": {code: redis.empty_stream, zh: "该任务的 stream 为空"}
"redis|entry %s": {code: redis.added, zh: "已写入，消息 ID 为 %s"}
"is required; give the stream's name": {code: redis.stream_required, zh: "必填；请填写 stream 的名称"}
"must be positive; leave it out never to trim": {code: redis.bad_max_length, zh: "应为正数；不填则从不裁剪"}
"must be a duration of a second or more, such as 1h or 7d": {code: redis.bad_window, zh: "应为不短于一秒的时长，如 1h 或 7d"}
"must end with a database's number, such as /0, or with no path": {code: redis.bad_database, zh: "应以数据库编号结尾，如 /0，或不带路径"}
"has a user and no password; write user:password@, or :password@ for the default user": {code: redis.no_password, zh: "有用户名却没有密码；请写成 user:password@，默认用户请写成 :password@"}
