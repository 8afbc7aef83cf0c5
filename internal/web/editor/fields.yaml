# What the editor's forms need beside the schemas. A test fails if a field, a type, a choice or a line of help has no Chinese here.

# The fields that come first, for a kind or for a field that has fields. Required ones always do. The rest fold away while they are empty.
first:
  Target: [url, secret, host, port, from, username, password, oauth, auth_token, exchange, routing_key, params]
  Schedule: [cron, every, zone, calendar, target, scan, payload]
  Calendar: [extends, holidays, workdays]
  Policy: [via, quiet_hours, title, body, steps]
  Contact: [display_name, language, zone, addresses]
  Source: [zone]
  Scan: [source, key, query, when, request, action]
  Model: [url, model, api_key]
  Parameter: [type, description, min, max, values]
  Alert: [metric, threshold, window, for, via, owner]
  steps: [before, overdue, at]
  then: [target, after, when]
  statements: [sql, no_rows]
  guard: [url]
  oauth: [provider, tenant, client_id, client_secret, refresh_token, service_account]
  retry: [attempts, backoff, max_backoff]
  fallback: [via, unread_for]
  request: [path, items]
  action: [target, id, payload]
  repeat: [per, every]
  digest: [via, to, title, line]

# Labels, under NAME or PARENT.NAME.
#   as: duration, zone, the kind whose names it suggests, line (a long one), prose, code, or switch (a group that means something though empty)
#   like: an example.  help: replaces the schema's.  admin: only an admin may change it.
fields:
  Alert.fallback: {en: Fallback, zh: 备用渠道, as: Target}
  Alert.repeat: {en: Repeat every, zh: 重复间隔, as: duration}
  Target.preview: {en: Preview only, zh: 仅预览, like: "true"}
  access_key_id: {en: AccessKey ID, zh: AccessKey ID}
  access_key_secret: {en: AccessKey secret, zh: AccessKey Secret}
  account_sid: {en: Account SID, zh: Account SID}
  action: {en: Action, zh: 动作, help: "What is done about each item: a task for a target, a reminder, or a line in a digest."}
  addresses: {en: Addresses, zh: 联系方式}
  after: {en: Delay, zh: 延迟, as: duration}
  agent_id: {en: Agent ID, zh: 应用 AgentId}
  api_key_secret: {en: API key's secret, zh: API Key Secret}
  api_key_sid: {en: API key's SID, zh: API Key SID}
  api_key: {en: API key, zh: API 密钥}
  app_id: {en: App ID, zh: App ID}
  app_secret: {en: App secret, zh: App Secret}
  argv: {en: Command, zh: 命令}
  attempts: {en: Attempts, zh: 尝试次数}
  at: {en: Time of day, zh: 发送时刻, like: "09:00"}
  auth_token: {en: Auth token, zh: Auth Token}
  backoff: {en: First wait, zh: 首次等待, as: duration}
  base_url: {en: Base URL, zh: 接口地址, as: line}
  before: {en: Before, zh: 提前, as: duration, like: "3d"}
  body: {en: Message, zh: 正文, as: prose, help: "A template, which may also use {{ time_left }}, {{ language }}, {{ url }}, {{ link }}, {{ to }} and {{ data }}. Left empty, the built-in wording is sent."}
  brokers: {en: Brokers, zh: Broker 列表}
  budget.items: {en: Items, zh: 条目数}
  budget.time: {en: Time, zh: 时长, as: duration}
  budget: {en: Limits of a run, zh: 单次运行上限}
  calendar: {en: Calendar, zh: 日历, as: Calendar}
  ca: {en: Trusted authorities, zh: 受信任的 CA, as: code}
  cert: {en: Certificate, zh: 客户端证书, as: code}
  changes: {en: Changes only, zh: 增量读取}
  check: {en: Check of each reply, zh: 响应校验, as: line}
  column: {en: Column, zh: 变更列}
  completion: {en: Completion by callback, zh: 异步回调}
  concurrency: {en: Concurrency, zh: 并发数}
  corp_id: {en: Company ID, zh: 企业 ID}
  create: {en: Make the table, zh: 自动建表}
  cron: {en: Cron expression, zh: Cron 表达式, like: "0 9 * * *"}
  cursor: {en: Cursor, zh: 游标}
  data: {en: Data, zh: 附加数据, as: code}
  deadline: {en: Deadline, zh: 完成期限, as: duration}
  deduplicate_for: {en: Ignore repeats for, zh: 去重时长, as: duration}
  deleted: {en: Deleted if, zh: 删除判定}
  description: {en: Description, zh: 说明, as: line}
  dialect: {en: Dialect, zh: Cron 方言}
  digest.title: {en: Title, zh: 标题, as: line}
  digest: {en: Digest, zh: 合并发送}
  dir: {en: Folder, zh: 工作目录}
  display_name: {en: Display name, zh: 显示名称}
  dsn: {en: Connection, zh: 连接串, as: line}
  due_at: {en: Due time, zh: 到期时间}
  encoding: {en: Encoding, zh: 编码}
  ends_at: {en: Ends at, zh: 结束时间, like: "2030-12-31"}
  enrich.model: {en: Model, zh: 模型, as: Model}
  enrich: {en: Ask a model, zh: 模型研判}
  env: {en: Environment, zh: 环境变量}
  escalate_to: {en: Escalate to, zh: 升级对象}
  escalate: {en: Escalate, zh: 升级通知}
  every: {en: Every, zh: 间隔, as: duration}
  except: {en: Except, zh: 排除}
  exchange: {en: Exchange, zh: 交换机}
  expires_after: {en: Expires after, zh: 过期时限, as: duration}
  extends: {en: Based on, zh: 基于, as: Calendar}
  fallback: {en: Fallback, zh: 备用渠道}
  fields: {en: Fields of the answer, zh: 回答字段, as: code, like: "{\"advice\": \"text\"}"}
  files: {en: Files, zh: 文件}
  format: {en: Format, zh: 格式}
  for: {en: For at least, zh: 持续时长, as: duration}
  from: {en: Sender, zh: 发送方}
  full_every: {en: Read everything every, zh: 全量间隔, as: duration}
  gone: {en: When the item is gone, zh: 条目消失后}
  guard.query: {en: Query, zh: 查询语句, as: code, admin: true}
  guard.source: {en: Source, zh: 数据源, as: Source, admin: true}
  guard: {en: Guard, zh: 发送前检查}
  headers: {en: Headers, zh: 请求头}
  hidden: {en: Hidden if, zh: 无权限判定}
  holidays: {en: Holidays, zh: 节假日}
  host: {en: Host, zh: 服务器}
  idempotent: {en: Idempotent, zh: 幂等}
  id: {en: Id, zh: ID, as: line}
  item_object: {en: Item in that reply, zh: 单条取值}
  item_version: {en: Item's version, zh: 条目版本}
  items: {en: Items, zh: 条目列表, like: body.items}
  item: {en: Path of one item, zh: 单条路径}
  jitter: {en: Jitter, zh: 错峰, as: duration}
  keep: {en: Keep for, zh: 保留时长, as: duration}
  key: {en: Key, zh: 键}
  labels: {en: Labels, zh: 标签}
  language: {en: Language, zh: 语言, like: "en, zh"}
  level: {en: Level, zh: 级别}
  line: {en: Line, zh: 每行内容, as: line}
  link: {en: Link, zh: 链接}
  lookback: {en: Look back, zh: 回看时长, as: duration}
  max_backoff: {en: Longest wait, zh: 最长等待, as: duration}
  max_length: {en: Longest stream, zh: Stream 最大长度}
  max_param_length: {en: Longest value, zh: 变量最大长度}
  max_tokens: {en: Longest answer, zh: 最大 token 数}
  options: {en: Request options, zh: 附加请求参数}
  max: {en: Most, zh: 最大值, admin: true}
  mechanism: {en: Mechanism, zh: 认证机制}
  messaging_service_sid: {en: Messaging service SID, zh: Messaging Service SID}
  method: {en: Method, zh: 请求方法}
  metric: {en: Metric, zh: 指标}
  min: {en: Least, zh: 最小值, admin: true}
  misfire.policy: {en: Make up for, zh: 补跑方式}
  misfire.threshold: {en: Still on time within, zh: 容忍延迟, as: duration}
  misfire: {en: Missed runs, zh: 错过的运行}
  model: {en: Model, zh: 模型}
  name: {en: Name, zh: 名称}
  next: {en: Next page, zh: 下一页}
  no_rows: {en: If no row matches, zh: 未匹配到行时}
  oauth.client_id: {en: Client ID, zh: 客户端 ID}
  oauth.client_secret: {en: Client secret, zh: 客户端密钥}
  oauth.provider: {en: Provider, zh: 服务商}
  oauth.refresh_token: {en: Refresh token, zh: 刷新令牌}
  oauth.scope: {en: Scope, zh: 权限范围}
  oauth.service_account: {en: Service account's key, zh: 服务账号密钥, as: code}
  oauth.tenant: {en: Tenant, zh: 租户, like: example.onmicrosoft.com}
  oauth.token_url: {en: Token URL, zh: 令牌地址, as: line}
  oauth: {en: OAuth login, zh: OAuth 登录}
  nodes: {en: Nodes, zh: 节点}
  not_found: {en: A 404 means, zh: "404 的含义"}
  overdue: {en: Overdue by, zh: 逾期, as: duration, like: "1d"}
  overlap: {en: If the last is still running, zh: 上次未结束时}
  owner: {en: Owner, zh: 负责人}
  pace: {en: Pause between pages, zh: 翻页间隔, as: duration}
  page_size: {en: Page size, zh: 每页条数}
  params: {en: Template's variables, zh: 模板变量}
  password: {en: Password, zh: 密码}
  path: {en: Path, zh: 路径, as: line}
  paused: {en: Paused, zh: 暂停}
  payload: {en: Payload, zh: 载荷, as: code}
  per: {en: Once for each, zh: 去重维度}
  policy: {en: Policy, zh: 策略, as: Policy}
  port: {en: Port, zh: 端口}
  preview: {en: Preview only, zh: 仅预览}
  priority: {en: Priority, zh: 优先级}
  prompt: {en: Prompt, zh: 提示词, as: prose}
  proxy: {en: Proxy, zh: 代理, like: "http://proxy.example.com:3128"}
  query: {en: Query, zh: 查询语句, as: code}
  quiet_hours: {en: Quiet hours, zh: 免打扰时段}
  rate: {en: Rate limit, zh: 限速}
  readers: {en: Readers, zh: 可见人}
  receipts: {en: Receipts, zh: 回执, as: switch}
  recheck: {en: Check again before sending, zh: 发送前复查}
  reminder.title: {en: Title, zh: 标题, as: line}
  reminder: {en: Reminder, zh: 提醒}
  repeat: {en: Repeats, zh: 重复处理}
  reply_to: {en: Reply to, zh: 回复地址}
  request: {en: Request, zh: 请求}
  retry: {en: Retries, zh: 重试}
  routing_key: {en: Routing key, zh: 路由键}
  runbook: {en: Runbook, zh: 处理手册, as: line}
  sasl: {en: SASL login, zh: SASL 认证}
  scan: {en: Scan, zh: 扫描, as: Scan}
  schedule: {en: Schedule, zh: 调度, as: Schedule}
  secret: {en: Secret, zh: 密钥, as: line}
  server_name: {en: Server's name, zh: 服务器名称}
  shards: {en: Shards, zh: 分片数}
  sign_name: {en: Signature, zh: 短信签名}
  source: {en: Source, zh: 数据源, as: Source}
  sql: {en: SQL, zh: SQL, as: code}
  starts_at: {en: Starts at, zh: 开始时间, like: "2030-01-01 09:00"}
  statements: {en: Statements, zh: SQL 语句}
  steps: {en: Steps, zh: 提醒步骤, help: "Each is sent before the due time, or after it."}
  stream: {en: Stream, zh: Stream}
  success: {en: Success condition, zh: 成功条件, as: line, like: "reply.code == 0"}
  table: {en: Table, zh: 表名}
  target: {en: Target, zh: 目标, as: Target}
  template_code: {en: Template code, zh: 模板 CODE}
  then: {en: Then, zh: 后续任务}
  threshold: {en: Threshold, zh: 阈值}
  timeout: {en: Timeout, zh: 超时, as: duration}
  times: {en: Times, zh: 次数}
  title: {en: Title, zh: 标题, as: line, help: "A template, such as: {{ title }} ({{ due }}). Left empty, the built-in wording is sent."}
  tls.key: {en: Private key, zh: 私钥, as: code}
  tls: {en: TLS, zh: TLS, as: switch}
  tokens: {en: Tokens, zh: Token 数}
  topic: {en: Topic, zh: Topic}
  to: {en: To, zh: 接收人}
  tracking: {en: Track reads, zh: 记录已读}
  type: {en: Type, zh: 类型, admin: true}
  unread_for: {en: If unread for, zh: 未读时长, as: duration}
  url: {en: URL, zh: URL, as: line}
  username: {en: User name, zh: 用户名}
  valid_for: {en: Valid for, zh: 有效期, as: duration}
  values: {en: Values, zh: 取值}
  vars: {en: Variables, zh: 变量}
  via: {en: Channel, zh: 渠道, as: Target}
  weekdays: {en: Working week, zh: 每周工作日}
  when: {en: Condition, zh: 条件, as: line}
  window: {en: Window, zh: 时间窗口, as: duration}
  within: {en: Within, zh: 回调时限, as: duration}
  workdays: {en: Extra working days, zh: 调休上班日}
  writable: {en: Writable, zh: 允许写入}
  years: {en: Years, zh: 覆盖年份}
  zone: {en: Time zone, zh: 时区, as: zone}

types:
  aliyun-sms: {en: Aliyun SMS, zh: 阿里云短信, help: Sends a text message from an approved template.}
  command: {en: Command, zh: 命令, help: Runs a program on the server.}
  dingtalk: {en: DingTalk robot, zh: 钉钉机器人, help: Posts in a group chat.}
  email: {en: Email, zh: 邮件, help: Sends through your SMTP server.}
  feishu: {en: Feishu bot, zh: 飞书机器人, help: Posts in a group chat.}
  feishu-app: {en: Feishu app, zh: 飞书应用, help: Writes to one person.}
  files: {en: Files, zh: 文件, help: Reads a folder on the server.}
  http: {en: HTTP, zh: HTTP, help: Calls a service at its URL.}
  inbox: {en: Inbox, zh: 站内信, help: Keeps messages for your application to show.}
  kafka: {en: Kafka, zh: Kafka, help: Writes a record to a topic.}
  mysql: {en: MySQL, zh: MySQL, help: Reads a database.}
  postgres: {en: PostgreSQL, zh: PostgreSQL, help: Reads a database.}
  rabbitmq: {en: RabbitMQ, zh: RabbitMQ, help: Publishes to an exchange or a queue.}
  redis: {en: Redis, zh: Redis, help: Adds an entry to a stream.}
  slack: {en: Slack, zh: Slack, help: Posts in a group chat.}
  sql: {en: SQL, zh: SQL, help: Runs statements in your database.}
  sqlite: {en: SQLite, zh: SQLite, help: Reads a database.}
  twilio: {en: Twilio, zh: Twilio, help: Sends a text message.}
  wecom: {en: WeCom robot, zh: 企业微信机器人, help: Posts in a group chat.}
  wecom-app: {en: WeCom app, zh: 企业微信应用, help: Writes to one person.}

choices:
  all: 全部
  allow: 允许并行
  backlog: 积压
  boolean: 布尔值
  calendar_ending: 日历即将到期
  cancel: 取消
  change: 变更
  clock_step: 时钟跳变
  day: 天
  deleted: 已删除
  delivery_ratio: 送达率
  done: 标记完成
  duration: 时长
  fail: 记为失败
  google: Google
  microsoft: Microsoft
  hidden: 无权限
  high: 高
  implicit: 直接 TLS
  inbox_unread: 站内信无人读取
  integer: 整数
  item: 条目
  json_object: JSON 对象
  json_schema: JSON Schema
  keep: 保留
  lateness: 延迟
  latest: 仅最近一次
  level: 级别
  match: 每次命中
  low: 低
  missed: 漏发
  node_down: 节点宕机
  none: 不加密
  normal: 普通
  number: 数字
  quartz: Quartz
  queue: 排队
  run: 运行
  run_overdue: 运行逾期
  secret_lost: 密钥无法解密
  scan_stale: 扫描停滞
  skip: 跳过
  spring: Spring
  starttls: STARTTLS
  store_down: 存储不可用
  text: 文本
  unix: Unix

# Help, under its English, so that a change of that is noticed.
help:
  "1 to 100 letters, digits, single spaces or the marks . _ - ' · ( ).": "1 到 100 个字母、汉字、数字、单个空格或符号 . _ - ' · ( )。"
  "1 to 100 letters, digits, dots, hyphens or underscores.": "1 到 100 个字母、汉字、数字、点、连字符或下划线。"
  "A client certificate, as PEM text.": "客户端证书，PEM 文本。"
  "A condition over body and headers that every reply must meet.": "基于 body 和 headers 的条件，每个响应都必须满足。"
  "A condition over item: the source says that it is deleted.": "基于 item 的条件：数据源表明它已删除。"
  "A condition over item: the source says that it may not be read.": "基于 item 的条件：数据源表明它不可读取。"
  "A condition; without one the task is always made.": "条件；留空则总是创建。"
  "A contact or an address, for a route that needs one. The default is the owner.": "联系人或地址，供需要接收人的渠道使用。默认为负责人。"
  "A cron expression. Give this or every.": "与“间隔”二选一。"
  "A folder within one that the server was given with --allow-files.": "须位于服务端 --allow-files 指定的目录之内。"
  "A name or a list of names, as templates. A group chat needs none.": "一个名称或名称列表，可用模板。群聊无需填写。"
  "A pause between pages.": "两页之间的停顿。"
  "A row for each delivery, written in the same transaction, which makes the effect exactly-once.": "每次投递在同一事务中写入一行，保证恰好生效一次。"
  "A run that is unfinished so long after its due time is overdue.": "到点后超过这个时长仍未完成的运行记为逾期。"
  "A second one, for when the first does not accept a message.": "第一个渠道未接收消息时改用它。"
  "A table in the source, which targets may share. The default is duly_receipts.": "数据源中的表，可供多个目标共用。默认 duly_receipts。"
  "A template for the entry's field named key. Without it there is no such field.": "条目中 key 字段的模板。留空则没有该字段。"
  "A template for the record's key, which picks the partition. The default is the task's id.": "记录键的模板，用于决定分区。默认为任务 ID。"
  "A template for the stream's name. A missing stream is made.": "Stream 名称的模板。不存在时自动创建。"
  "A template over key: the path of one item.": "基于 key 的模板：单个条目的路径。"
  "A template over scan, business_date, to and count.": "模板，可用 scan、business_date、to 和 count。"
  "A template over the message for each variable, such as {{ payload.about }}.": "每个变量对应一个消息模板，例如 {{ payload.about }}。"
  "A template, such as: {{ title }} ({{ due }}). Left empty, the built-in wording is sent.": "模板，例如：{{ title }}（{{ due }}）。留空则使用内置文案。"
  "A template, which may also use {{ time_left }}, {{ language }}, {{ url }}, {{ link }}, {{ to }} and {{ data }}. Left empty, the built-in wording is sent.": "模板，还可以使用 {{ time_left }}、{{ language }}、{{ url }}、{{ link }}、{{ to }} 和 {{ data }}。留空则使用内置文案。"
  "A template, whose values are percent-encoded.": "模板，其中的值会做百分号编码。"
  "A template.": "模板。"
  "A template. A task that already has this id counts as de-duplicated, unless it was missed, skipped, or cancelled by its caller.": "模板。已有相同 ID 的任务时记为去重；该任务未送达、被跳过或被调用方取消的除外。"
  "A template. The model sees nothing else.": "模板。模型看不到其他任何内容。"
  "A template: what it says of each finding.": "模板：每条发现写成什么。"
  "A value for each key. The default stands for every other key.": "每个键一个值。其余的键都取 default。"
  "Actions are rendered and kept, not sent. It has a position and a memory of its own.": "只生成并保存动作，不发送。预览有独立的读取位置和去重记录。"
  "Adds an entry to a stream.": "向 Stream 追加条目。"
  "After this long without a completion call, the outcome is unknown.": "超过这个时长仍未回调，结果记为未知。"
  "An IANA zone. Required with cron or calendar; otherwise the default is its scan's, or else UTC.": "IANA 时区。使用 Cron 或日历时必填，否则默认沿用其扫描的时区，再否则为 UTC。"
  "An SQL source that is writable.": "允许写入的 SQL 数据源。"
  "An expression for an item's address.": "给出条目地址的表达式。"
  "An expression for the names of those who may be told of an item.": "表达式，给出可以获知该条目的人。"
  "An expression for the source's version of an item. The default is the changes column.": "表达式，给出条目在数据源中的版本。默认为变更列。"
  "An expression over body and headers. Its last value is cursor in the next run's path.": "基于 body 和 headers 的表达式。其最后的值即下次运行路径中的 cursor。"
  "An expression over body and headers: the next page's path or URL, or nil.": "基于 body 和 headers 的表达式：下一页的路径或 URL，没有则为 nil。"
  "An expression over body and headers: the page's list of objects.": "基于 body 和 headers 的表达式：本页的对象列表。"
  "An expression that grades an item.": "为条目分级的表达式。"
  "An expression that picks the item out of that reply. The default is body.": "从该响应中取出条目的表达式。默认为 body。"
  "An interval, on a grid that counts from starts_at, or else from 1970-01-01 00:00 UTC.": "固定间隔，从开始时间起算；未填则从 1970-01-01 00:00 UTC 起算。"
  "And again whenever so long has passed.": "此后每隔这么久再处理一次。"
  "A condition over status, headers and reply that a 2xx must meet. By default it fails if its JSON plainly says so.": "2xx 响应须满足的条件，可用 status、headers 和 reply。默认在其 JSON 明确表示失败时记为失败。"
  "Its path and query are templates, whose values are percent-encoded.": "路径和查询参数是模板，其中的值会做百分号编码。"
  "Asked just before each send whether the task is still needed.": "每次发送前询问该任务是否仍然需要。"
  "Asked just before each send whether the thing is still open.": "每次发送前询问该事项是否仍未完成。"
  "At most so many sends at once, across all nodes. The default is 64, or 8 for sql.": "所有节点合计的最大并发数。默认 64，sql 目标为 8。"
  "At most so many sends in any window, across all nodes: 100/s, 20/m, 1000/h. The default is a channel's vendor's limit, and else none.": "所有节点合计，任一时间窗口内的最大发送量：100/s、20/m、1000/h。默认取渠道厂商的限额，否则不限。"
  "Beyond these, findings go out without a judgement. The default is 200,000.": "超出后，发现的条目不再附带模型研判。默认 200,000。"
  "By kind: email, phone, dingtalk, wecom, feishu, slack, or any that your own receiver reads.": "按类型填写：email、phone、dingtalk、wecom、feishu、slack，或您的接收方能识别的其他类型。"
  "Calls a service at its URL.": "通过 URL 调用服务。"
  "Days off: dates such as 2027-01-01, or ranges such as 2027-02-05..2027-02-12.": "休息日：日期如 2027-01-01，或范围如 2027-02-05..2027-02-12。"
  "Delays every run by one amount below this, which the schedule's name fixes.": "每次运行统一推迟一段小于此值的时间，具体多少由调度名称决定。"
  "Each field that is given replaces the target's.": "填写的项会覆盖目标的设置。"
  "Each is sent before the due time, or after it.": "每一步在到期之前或之后发送。"
  "Extra working days, as dates or ranges.": "额外的工作日，填日期或范围。"
  "For a files source: patterns such as **/*.md. The default is every file.": "用于文件数据源：匹配模式，如 **/*.md。默认全部文件。"
  "For an https URL: a private authority, or a client certificate.": "用于 https 地址：私有 CA 或客户端证书。"
  "Such as http://proxy.example.com:3128, or none. By default the server's HTTPS_PROXY, HTTP_PROXY and NO_PROXY hold.": "例如 http://proxy.example.com:3128；填 none 表示直连。默认遵循服务器的 HTTPS_PROXY、HTTP_PROXY 和 NO_PROXY。"
  "For a rediss URL.": "用于 rediss 地址。"
  "For an SQL source: one SELECT, which Duly pages by key. It may bind :now, :business_date, :today, :shard, :shards, and each of vars.": "用于 SQL 数据源：一条 SELECT，Duly 按键分页。可绑定 :now、:business_date、:today、:shard、:shards 及各变量。"
  "For an amqps URL. With a client certificate and no user in the URL, the certificate logs in.": "用于 amqps 地址。若有客户端证书且 URL 中没有用户名，则以证书登录。"
  "For an http source.": "用于 HTTP 数据源。"
  "For one question, with its retries. The default is 2m.": "单次提问的时限，含重试。默认 2m。"
  "Gets the task as JSON, and answers {\"proceed\": BOOL, \"reason\": TEXT}.": "以 JSON 接收任务，并返回 {\"proceed\": BOOL, \"reason\": TEXT}。"
  "How far apart an overdue step repeats.": "逾期步骤的重复间隔。"
  "How far back each run reads again, for commits that came late. The default is 5m.": "每次运行回头重读的时长，用于兜住延迟提交的数据。默认 5m。"
  "How far back it looks, in whole minutes.": "统计最近多长时间，须为整分钟。"
  "How late an occurrence may be and still run as usual. The default is 1m.": "延迟在此范围内的照常运行。默认 1m。"
  "How long Redis remembers a delivery id, and ignores a repeat. The default is 24h.": "Redis 记住投递 ID 并忽略重复的时长。默认 24h。"
  "How long a message may wait in Twilio's queue, up to 10h. The default is 1h.": "消息在 Twilio 队列中的最长等待时间，至多 10h。默认 1h。"
  "How long a message waits for others to go with it.": "一条消息等待其他消息一并发出的时长。"
  "How long a receipt is kept, and a repeat ignored. The default is 90d.": "回执的保留时长，期间的重复会被忽略。默认 90d。"
  "How long after the delivery it is due. The default is at once.": "送达后多久到期。默认立即。"
  "How long after the due time.": "到期后多久发送。"
  "How long before the due time.": "到期前多久发送。"
  "How long one statement or request may take. The default is 30s.": "单条语句或单个请求的最长耗时。默认 30s。"
  "How long one send, or one question to the guard, may take. The default is 30s, and 1h for a command or a schedule's job.": "一次发送或一次发送前检查的最长耗时。默认 30s；命令和调度触发的作业默认 1h。"
  "How long one attempt of a run may take. The default is the target's own, or else 1h for a job.": "一次运行的单次尝试最长耗时。默认沿用目标自己的设置；目标未设置时，作业为 1h。"
  "How long that must last before it fires.": "持续这么久才触发告警。"
  "How many tasks each run has. The default is 1.": "每次运行包含的任务数。默认 1。"
  "How often everything is read.": "多久全量读取一次。"
  "How often it is sent in all. Required with every.": "总共发送几次。填了“间隔”则必填。"
  "How often it is sent until acknowledged. The default is 30m.": "确认之前每隔多久重发。默认 30m。"
  "How the provider is told to answer in JSON. The default is json_object.": "以何种方式要求服务商返回 JSON。默认为 JSON 对象。"
  "If it matches no row, roll back and skip the task, or fail the attempt. The default is to go on.": "没有匹配到行时，回滚并跳过任务，或将本次尝试记为失败。默认继续执行。"
  "In all, the first included. The default is 8.": "总次数，含第一次。默认 8。"
  "In each recipient's zone, such as 22:00-08:00.": "按各接收人的时区，例如 22:00-08:00。"
  "In place of url: an SQL source to ask.": "代替 URL：要查询的 SQL 数据源。"
  "It also goes to the reminder's escalate_to.": "同时发给提醒的升级对象（escalate_to）。"
  "It fires below this ratio, or above this count or duration. Each metric has a default.": "低于此比例，或超过此数量、时长时触发。每个指标都有默认值。"
  "It follows a delivered message that goes unread for so long. Without this it follows only a failure.": "消息送达后这么久仍未读，则改用备用渠道。留空则只在失败时启用。"
  "It is acted on once for each. The default is match: again when it matches anew, or a date that the rule looks at has moved.": "按此维度只处理一次。默认按每次命中：条目重新命中，或规则所看的日期变更时，再次处理。"
  "It is turned off.": "关闭此告警。"
  "It must exist.": "必须已经存在。"
  "It must exist. Without one, the routing key names a queue.": "必须已经存在。留空时，路由键即队列名。"
  "It runs only on this calendar's working days. cn-workdays is built in.": "只在该日历的工作日运行。已内置 cn-workdays。"
  "JSON whose strings are templates over business_date, planned_at, shard and shards.": "JSON，其中的字符串是模板，可用 business_date、planned_at、shard 和 shards。"
  "JSON whose strings are templates. The default is the item.": "JSON，其中的字符串是模板。默认为条目本身。"
  "JSON whose strings are templates. The default is the same payload.": "JSON，其中的字符串是模板。默认沿用原载荷。"
  "Keeps messages for your application to show.": "保存消息，供您的应用展示。"
  "Lets sql targets write. Scans and guards never do.": "允许 sql 目标写入。扫描和发送前检查从不写入。"
  "The most characters that a variable takes. A longer body goes in several messages; a longer name is shortened, but no link is cut. The default is 35.": "一个变量最多容纳的字符数。更长的正文会分成多条发送；更长的名称会被截短，但不会截断链接。默认 35。"
  "Make the table if it is missing.": "表不存在时自动创建。"
  "Makes 202 mean that the receiver will call back with the outcome.": "接收方返回 202 表示稍后回调告知结果。"
  "Messages are worded and kept, and not sent.": "只生成并保存消息，不发送。"
  "Needed only where the dialects read the expression differently.": "仅当不同方言对表达式的理解不同时才需要。"
  "No run is planned after this time. A date alone includes that day.": "此后不再安排运行。只填日期则包含当天。"
  "No run is planned before this time.": "此前不安排运行。"
  "No run is planned, and what falls in the pause is not made up for.": "不再安排运行，暂停期间错过的也不补跑。"
  "Of the built-in wording: en or zh. A region may follow, as in zh-CN. The default is the namespace's, or en.": "内置文案的语言：en 或 zh。可带地区，如 zh-CN。默认沿用命名空间的，否则为 en。"
  "One of the account's numbers or sender ids. Give this, or messaging_service_sid.": "账号名下的号码或发送方 ID。与 Messaging Service SID 二选一。"
  "One statement, where :NAME binds a payload field.": "一条语句，:NAME 绑定载荷字段。"
  "Posts in a group chat.": "向群聊发送消息。"
  "Publishes to an exchange or a queue.": "向交换机或队列发布消息。"
  "Read only what has changed.": "只读取有变化的条目。"
  "Reads a database.": "读取数据库。"
  "Reads a folder on the server.": "读取服务器上的目录。"
  "Requires TLS, and verifies the server with these settings.": "强制使用 TLS，并按这些设置校验服务端。"
  "Run in order, in one transaction.": "在同一事务中依次执行。"
  "Runs a program on the server.": "在服务器上运行程序。"
  "Runs statements in your database.": "在您的数据库中执行语句。"
  "Sends a text message from an approved template.": "用已审核的模板发送短信。"
  "Sends a text message.": "发送短信。"
  "Sends through your SMTP server.": "通过您的 SMTP 服务器发送。"
  "Sent as a bearer token.": "作为 Bearer 令牌发送。"
  "Some of the cluster's brokers, each as host:port.": "集群中的部分 Broker，格式为 host:port。"
  "Steps fall on this calendar's working days. cn-workdays is built in.": "各步骤只安排在该日历的工作日。已内置 cn-workdays。"
  "Tasks made once, if this one is delivered.": "本任务送达后创建的任务，只创建一次。"
  "Tasks wait, and none is sent.": "任务保持等待，不会发送。"
  "That of the files which have no byte order mark, such as gbk or windows-1252. The default is UTF-8.": "没有字节顺序标记（BOM）的文件所用的编码，例如 gbk 或 windows-1252。默认 UTF-8。"
  "The IANA zone of now, and of the business date of a run by hand. The default is the source's, or else its schedule's, or else the namespace's. A scan that uses the date must have one of them.": "now 以及手动运行的业务日期所用的 IANA 时区。默认依次沿用数据源、调度或命名空间的时区。用到日期的扫描必须有其中之一。"
  "The IANA zone of the times in its messages. The default is the contact's, or the namespace's, or UTC.": "消息中时间所用的 IANA 时区。默认沿用联系人的，其次是命名空间的，否则为 UTC。"
  "The IANA zone of times that carry none, and of :now.": "不带时区的时间以及 :now 所用的 IANA 时区。"
  "The SMTP server's name or address.": "SMTP 服务器的域名或地址。"
  "The URL of your own runbook. The default is the built-in one.": "您自己的处理手册地址。默认使用内置的。"
  "The account's own token. Give this, or an API key.": "账号自身的令牌。与 API Key 二选一。"
  "The app's AgentId.": "应用的 AgentId。"
  "The app's id, which begins with cli_.": "应用的 ID，以 cli_ 开头。"
  "The app's secret.": "应用的 Secret。"
  "The approved signature name, without brackets.": "已审核的签名名称，不带括号。"
  "The approved template, such as SMS_123456789.": "已审核的模板，例如 SMS_123456789。"
  "The authorities to trust, as PEM text. The default is the system's.": "受信任的 CA，PEM 文本。默认使用系统的。"
  "The bot's signing secret, if it has one.": "机器人的签名密钥，没有则留空。"
  "The calendar that this one adds to and overrides, such as cn-workdays.": "在该日历的基础上增补和覆盖，例如 cn-workdays。"
  "The channel or http target that its messages go through.": "用来发送告警消息的渠道或 HTTP 目标。"
  "The client certificate's private key, as PEM text.": "客户端证书的私钥，PEM 文本。"
  "The column or field that tells items apart. For files the default is path.": "用来区分条目的列或字段。文件默认为 path。"
  "The column or field with the time, or the rising number, of an item's last change.": "记录条目最后变更的时间或递增序号的列或字段。"
  "The company's id.": "企业的 ID。"
  "The condition that picks items. The default is all.": "筛选条目的条件。默认全部。"
  "The custom bot's webhook: https://open.feishu.cn/open-apis/bot/v2/hook/…": "自定义机器人的 Webhook：https://open.feishu.cn/open-apis/bot/v2/hook/…"
  "The days worked in an ordinary week: mon, tue, wed, thu, fri, sat, sun. The default is those of the calendar it extends, or mon to fri.": "平常一周中上班的日子：mon、tue、wed、thu、fri、sat、sun。默认沿用所基于的日历，否则为周一至周五。"
  "The default follows tls: 465, 587 or 25.": "默认随 TLS 方式而定：465、587 或 25。"
  "The default is 10m.": "默认 10m。"
  "The default is 500; with enrich, 20.": "默认 500；使用模型研判时为 20。"
  "The default is POST.": "默认为 POST。"
  "The default is https://api.twilio.com.": "默认为 https://api.twilio.com。"
  "The default is https://dysmsapi.aliyuncs.com.": "默认为 https://dysmsapi.aliyuncs.com。"
  "The default is https://open.feishu.cn. For Lark, give https://open.larksuite.com.": "默认为 https://open.feishu.cn。Lark 请填 https://open.larksuite.com。"
  "The default is https://qyapi.weixin.qq.com.": "默认为 https://qyapi.weixin.qq.com。"
  "The default is implicit on port 465, and else starttls.": "465 端口默认直接 TLS，其余默认 STARTTLS。"
  "The default is no limit.": "默认不限。"
  "The default is the item's link.": "默认为条目的链接。"
  "The default is the policy's.": "默认沿用策略的。"
  "The default is the scan's name, a colon and the key.": "默认为“扫描名称:键”。"
  "The folder that it runs in. The default is the server's.": "程序的运行目录。默认与服务端相同。"
  "The group robot's webhook, with its key.": "群机器人的 Webhook 地址，含 key。"
  "The incoming webhook: https://hooks.slack.com/services/…": "Incoming Webhook 地址：https://hooks.slack.com/services/…"
  "The least that a value may be.": "取值的下限。"
  "The longest answer, with any reasoning. The default is 8192.": "回答的长度上限，含推理过程。默认 8192。"
  "Further members of each request, such as enable_thinking or temperature.": "合并到每个请求中的参数，例如 enable_thinking 或 temperature。"
  "The longest wait. The default is 1h.": "等待时间的上限。默认 1h。"
  "The most that a value may be.": "取值的上限。"
  "The name that the server's certificate must have. The default is the host that is dialled.": "服务端证书必须包含的名称。默认为所连接的主机名。"
  "The names of subjects to leave alone.": "不需要告警的对象名称。"
  "The names or labels of the nodes that may run it. The default is all.": "可以运行它的节点名称或标签。默认全部。"
  "The path of an existing file, in a folder given with --allow-files.": "已有文件的路径，须位于 --allow-files 指定的目录内。"
  "The program and its arguments. No shell reads them, and they are not templates. The server needs --allow-commands.": "程序及其参数。不经过 shell，也不是模板。服务端需要 --allow-commands。"
  "The provider's base URL, such as https://api.openai.com/v1.": "服务商的接口地址，例如 https://api.openai.com/v1。"
  "The provider's name for the model.": "服务商处的模型名称。"
  "The robot's signing secret, with its SEC, if it has one.": "机器人的加签密钥（含 SEC 前缀），没有则留空。"
  "The robot's webhook, with its access_token.": "机器人的 Webhook 地址，含 access_token。"
  "The scan that each run runs.": "每次运行执行的扫描。"
  "The sender, such as Reminders <duly@example.com>.": "发件人，例如 Reminders <duly@example.com>。"
  "The signing key, whsec_ and base64; a list of two while rotating.": "签名密钥，whsec_ 加 base64；轮换期间可填含两个密钥的列表。"
  "The target that carries its messages. The default is inbox.": "用来发送消息的目标。默认 inbox。"
  "The time of day, such as 09:00, in the recipient's zone.": "按接收人时区的时刻，例如 09:00。"
  "The wait after the first failure; it then doubles. The default is 1s.": "首次失败后的等待时间，之后逐次翻倍。默认 1s。"
  "The years whose holidays it lists in full. The default is those in which it lists dates, not counting the days around New Year.": "节假日已完整列出的年份。默认为列有日期的年份，元旦前后的日期不计。"
  "Their IANA zone. The default is the reminder's.": "此人的 IANA 时区。默认沿用提醒的。"
  "Their values are templates.": "值是模板。"
  "Trims the stream to about so many entries, read or not. The default is never to trim.": "将 Stream 裁剪到大约这么多条，不论是否已读。默认不裁剪。"
  "Turns TLS on; {} is enough for a certificate that the system trusts.": "启用 TLS；若系统已信任其证书，则无需再填写。"
  "Values for the query or the path. Text is a template.": "供查询语句或路径使用的值。文本按模板处理。"
  "Variables for the program, which gets few of the server's own.": "传给程序的变量；服务端自身的变量只会传入少数几个。"
  "What messages and pages call them. The default is their name.": "消息和页面中对此人的称呼。默认为其名称。"
  "Watch only this policy's reminders.": "只监控该策略的提醒。"
  "Watch only this scan.": "只监控该扫描。"
  "Watch only this schedule.": "只监控该调度。"
  "Watch only this target.": "只监控该目标。"
  "What a 404 for one item means. The default is deleted.": "单个条目返回 404 表示什么。默认为已删除。"
  "What becomes of a run while an earlier one has not ended. The default is skip.": "上一次运行尚未结束时如何处理。默认跳过。"
  "What becomes of it when its item is gone, or no longer matches. The default is cancel.": "条目消失或不再匹配时如何处理提醒。默认取消。"
  "What each run calls. Give this or scan.": "每次运行调用的目标。与“扫描”二选一。"
  "What each scan's request.path is added to.": "各扫描的请求路径会拼在它后面。"
  "What is done about each item: a task for a target, a reminder, or a line in a digest.": "对每个条目做什么：向目标发任务、创建提醒，或汇总成一行。"
  "What it is for.": "它的用途。"
  "What it watches. Only the alert named default may go without.": "监控什么。只有名为 default 的告警可以不填。"
  "What its answer must have.": "回答必须包含的字段。"
  "Where answers go. The default is the sender.": "回信的去向。默认为发件人。"
  "Whether the receiver ignores a repeat under the same delivery id. If not, an unknown outcome ends the task as unconfirmed.": "接收方是否会忽略相同投递 ID 的重复请求。若不会，结果未知的任务将记为未确认。"
  "Which of those that are later still are run. The default is latest.": "超出容忍延迟的运行补哪些。默认仅最近一次。"
  "Who is to see to it. Its messages name them.": "由谁处理。告警消息中会写明。"
  "With source: a SELECT, where :NAME binds a payload field. A row means yes.": "配合数据源使用的 SELECT，:NAME 绑定载荷字段。查到行即表示需要发送。"
  "Without it, Duly does not log in. With oauth, the default is the sender's address.": "留空则不登录。使用 OAuth 时默认为发件人地址。"
  "Logs in to Microsoft 365 or Gmail with access tokens, in place of a password.": "使用访问令牌代替密码，登录 Microsoft 365 或 Gmail。"
  "For Microsoft: the directory's id, or its domain.": "用于 Microsoft：目录 ID 或其域名。"
  "The id of the app that you registered.": "您注册的应用的 ID。"
  "Signs in as the person who granted it. Without one, the app signs in as itself.": "以授权人的身份登录。留空则以应用自身的身份登录。"
  "For Google Workspace: the whole JSON key of a service account with domain-wide delegation.": "用于 Google Workspace：已获全网域授权的服务账号的完整 JSON 密钥。"
  "The default is the provider's own. A national cloud has another.": "默认为服务商的地址。世纪互联等国家云使用其他地址。"
  "The default is the provider's scope for SMTP.": "默认为服务商用于 SMTP 的权限范围。"
  "Writes a record to a topic.": "向 Topic 写入记录。"
  "Writes to one person.": "向个人发送消息。"
  "amqp://user:password@host:5672/vhost, or amqps:// for TLS.": "amqp://user:password@host:5672/vhost，TLS 用 amqps://。"
  "en or zh. The default is the contact's, or the namespace's, or en.": "en 或 zh。默认沿用联系人的，其次是命名空间的，否则为 en。"
  "false records no reads or clicks, so the fallback follows only a failure.": "选“否”则不记录已读和点击，备用渠道只在发送失败时启用。"
  "false sends a task or a line even if its item has been finished meanwhile.": "选“否”则即使条目在此期间已处理完，也照常发送。"
  "postgres://user:password@host:5432/database or mysql://user:password@host:3306/database, or the driver's own form.": "postgres://user:password@host:5432/database 或 mysql://user:password@host:3306/database，也可用驱动自身的格式。"
  "redis://user:password@host:6379/0, or rediss:// for TLS. Redis Cluster is not supported.": "redis://user:password@host:6379/0，TLS 用 rediss://。不支持 Redis Cluster。"
  "true, or a condition that picks tasks: these end as previewed and are not sent.": "填 true，或用于筛选任务的条件：这些任务只预览，不发送。"
