# What the editor's forms need beside the schemas. The Chinese is in internal/lib/i18n/catalog/editor_fields.yaml.
# A test fails if a field or a type has no label here, or if a label, a choice or a line of help has no Chinese there.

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
#   context: replaces "field" in the catalog's key, for a label that needs a Chinese of its own.
fields:
  Alert.fallback: {label: Fallback, as: Target}
  Alert.repeat: {label: Repeat every, as: duration}
  Target.preview: {label: Preview only, like: "true"}
  access_key_id: {label: AccessKey ID}
  access_key_secret: {label: AccessKey secret}
  account_sid: {label: Account SID}
  action: {label: Action, help: "What is done about each item: a task for a target, a reminder, or a line in a digest."}
  addresses: {label: Addresses}
  after: {label: Delay, as: duration}
  agent_id: {label: Agent ID}
  api_key_secret: {label: API key's secret}
  api_key_sid: {label: API key's SID}
  api_key: {label: API key}
  app_id: {label: App ID}
  app_secret: {label: App secret}
  argv: {label: Command}
  attempts: {label: Attempts}
  at: {label: Time of day, like: "09:00"}
  auth_token: {label: Auth token}
  backoff: {label: First wait, as: duration}
  base_url: {label: Base URL, as: line}
  before: {label: Before, as: duration, like: "3d"}
  body: {label: Message, as: prose, help: "A template, which may also use {{ time_left }}, {{ language }}, {{ url }}, {{ link }}, {{ to }} and {{ data }}. Left empty, the built-in wording is sent."}
  brokers: {label: Brokers}
  budget.items: {label: Items, context: count}
  budget.time: {label: Time, as: duration}
  budget: {label: Limits of a run}
  calendar: {label: Calendar, as: Calendar}
  ca: {label: Trusted authorities, as: code}
  cert: {label: Certificate, as: code}
  changes: {label: Changes only}
  check: {label: Check of each reply, as: line}
  column: {label: Column}
  completion: {label: Completion by callback}
  concurrency: {label: Concurrency}
  corp_id: {label: Company ID}
  create: {label: Make the table}
  cron: {label: Cron expression, like: "0 9 * * *"}
  cursor: {label: Cursor}
  data: {label: Data, as: code}
  deadline: {label: Deadline, as: duration}
  deduplicate_for: {label: Ignore repeats for, as: duration}
  deleted: {label: Deleted if}
  description: {label: Description, as: line}
  dialect: {label: Dialect}
  digest.title: {label: Title, as: line}
  digest: {label: Digest}
  dir: {label: Folder}
  display_name: {label: Display name}
  dsn: {label: Connection, as: line}
  due_at: {label: Due time}
  encoding: {label: Encoding}
  ends_at: {label: Ends at, like: "2030-12-31"}
  enrich.model: {label: Model, as: Model}
  enrich: {label: Ask a model}
  env: {label: Environment}
  escalate_to: {label: Escalate to}
  escalate: {label: Escalate}
  every: {label: Every, as: duration}
  except: {label: Except}
  exchange: {label: Exchange}
  expires_after: {label: Expires after, as: duration}
  extends: {label: Based on, as: Calendar}
  fallback: {label: Fallback}
  fields: {label: Fields of the answer, as: code, like: "{\"advice\": \"text\"}"}
  files: {label: Files}
  format: {label: Format}
  for: {label: For at least, as: duration}
  from: {label: Sender}
  full_every: {label: Read everything every, as: duration}
  gone: {label: When the item is gone}
  guard.query: {label: Query, as: code, admin: true}
  guard.source: {label: Source, as: Source, admin: true}
  guard: {label: Guard}
  headers: {label: Headers}
  hidden: {label: Hidden if}
  holidays: {label: Holidays}
  host: {label: Host}
  idempotent: {label: Idempotent}
  id: {label: Id, as: line}
  item_object: {label: Item in that reply}
  item_version: {label: Item's version}
  items: {label: Items, like: body.items}
  item: {label: Path of one item}
  jitter: {label: Jitter, as: duration}
  keep: {label: Keep for, as: duration}
  key: {label: Key}
  labels: {label: Labels}
  language: {label: Language, like: "en, zh"}
  level: {label: Level}
  line: {label: Line, as: line}
  link: {label: Link}
  lookback: {label: Look back, as: duration}
  max_backoff: {label: Longest wait, as: duration}
  max_length: {label: Longest stream}
  max_param_length: {label: Longest value}
  max_tokens: {label: Longest answer}
  options: {label: Request options}
  max: {label: Most, admin: true}
  mechanism: {label: Mechanism}
  messaging_service_sid: {label: Messaging service SID}
  method: {label: Method}
  metric: {label: Metric}
  min: {label: Least, admin: true}
  misfire.policy: {label: Make up for}
  misfire.threshold: {label: Still on time within, as: duration}
  misfire: {label: Missed runs}
  model: {label: Model}
  name: {label: Name}
  next: {label: Next page}
  no_rows: {label: If no row matches}
  oauth.client_id: {label: Client ID}
  oauth.client_secret: {label: Client secret}
  oauth.provider: {label: Provider}
  oauth.refresh_token: {label: Refresh token}
  oauth.scope: {label: Scope}
  oauth.service_account: {label: Service account's key, as: code}
  oauth.tenant: {label: Tenant, like: example.onmicrosoft.com}
  oauth.token_url: {label: Token URL, as: line}
  oauth: {label: OAuth login}
  nodes: {label: Nodes}
  not_found: {label: A 404 means}
  overdue: {label: Overdue by, as: duration, like: "1d"}
  overlap: {label: If the last is still running}
  owner: {label: Owner}
  pace: {label: Pause between pages, as: duration}
  page_size: {label: Page size}
  params: {label: Template's variables}
  password: {label: Password}
  path: {label: Path, as: line}
  paused: {label: Paused}
  payload: {label: Payload, as: code}
  per: {label: Once for each}
  policy: {label: Policy, as: Policy}
  port: {label: Port}
  preview: {label: Preview only}
  priority: {label: Priority}
  prompt: {label: Prompt, as: prose}
  proxy: {label: Proxy, like: "http://proxy.example.com:3128"}
  query: {label: Query, as: code}
  quiet_hours: {label: Quiet hours}
  rate: {label: Rate limit}
  readers: {label: Readers}
  receipts: {label: Receipts, as: switch}
  recheck: {label: Check again before sending}
  reminder.title: {label: Title, as: line}
  reminder: {label: Reminder}
  repeat: {label: Repeats}
  reply_to: {label: Reply to}
  request: {label: Request}
  retry: {label: Retries}
  routing_key: {label: Routing key}
  runbook: {label: Runbook, as: line}
  sasl: {label: SASL login}
  scan: {label: Scan, as: Scan}
  schedule: {label: Schedule, as: Schedule}
  secret: {label: Secret, as: line}
  server_name: {label: Server's name}
  shards: {label: Shards}
  sign_name: {label: Signature}
  source: {label: Source, as: Source}
  sql: {label: SQL, as: code}
  starts_at: {label: Starts at, like: "2030-01-01 09:00"}
  statements: {label: Statements}
  steps: {label: Steps, help: "Each is sent before the due time, or after it."}
  stream: {label: Stream}
  success: {label: Success condition, as: line, like: "reply.code == 0"}
  table: {label: Table}
  target: {label: Target, as: Target}
  template_code: {label: Template code}
  then: {label: Then}
  threshold: {label: Threshold}
  timeout: {label: Timeout, as: duration}
  times: {label: Times}
  title: {label: Title, as: line, help: "A template, such as: {{ title }} ({{ due }}). Left empty, the built-in wording is sent."}
  tls.key: {label: Private key, as: code}
  tls: {label: TLS, as: switch}
  tokens: {label: Tokens}
  topic: {label: Topic}
  to: {label: To}
  tracking: {label: Track reads}
  type: {label: Type, admin: true}
  unread_for: {label: If unread for, as: duration}
  url: {label: URL, as: line}
  username: {label: User name}
  valid_for: {label: Valid for, as: duration}
  values: {label: Values}
  vars: {label: Variables}
  via: {label: Channel, as: Target}
  weekdays: {label: Working week}
  when: {label: Condition, as: line}
  window: {label: Window, as: duration}
  within: {label: Within, as: duration}
  workdays: {label: Extra working days}
  writable: {label: Writable}
  years: {label: Years}
  zone: {label: Time zone, as: zone}

types:
  aliyun-sms: {label: Aliyun SMS, help: Sends a text message from an approved template.}
  command: {label: Command, help: Runs a program on the server.}
  dingtalk: {label: DingTalk robot, help: Posts in a group chat.}
  email: {label: Email, help: Sends through your SMTP server.}
  feishu: {label: Feishu bot, help: Posts in a group chat.}
  feishu-app: {label: Feishu app, help: Writes to one person.}
  files: {label: Files, help: Reads a folder on the server.}
  http: {label: HTTP, help: Calls a service at its URL.}
  inbox: {label: Inbox, help: Keeps messages for your application to show.}
  kafka: {label: Kafka, help: Writes a record to a topic.}
  mysql: {label: MySQL, help: Reads a database.}
  postgres: {label: PostgreSQL, help: Reads a database.}
  rabbitmq: {label: RabbitMQ, help: Publishes to an exchange or a queue.}
  redis: {label: Redis, help: Adds an entry to a stream.}
  slack: {label: Slack, help: Posts in a group chat.}
  sql: {label: SQL, help: Runs statements in your database.}
  sqlite: {label: SQLite, help: Reads a database.}
  twilio: {label: Twilio, help: Sends a text message.}
  wecom: {label: WeCom robot, help: Posts in a group chat.}
  wecom-app: {label: WeCom app, help: Writes to one person.}
