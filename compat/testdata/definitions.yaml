# What a new sample holds: every kind of definition, and every type of target and of source.
# The tests of earlier samples go by these names, so add, and do not rename.
{kind: Target, name: orders, type: http, url: "${secret.RECEIVER}/accept", secret: "${secret.KEY}", headers: {X-Shop: written-out}}
---
kind: Target
name: guarded
type: http
url: ${secret.RECEIVER}/accept
rate: 100/s
concurrency: 4
timeout: 1m
guard: {url: "${secret.RECEIVER}/guard"}
then: [{target: orders, when: "payload.vip", after: 1d, payload: {thanks: "{{ id }}"}}]
---
{kind: Target, name: flaky, type: http, url: "${secret.RECEIVER}/flaky", retry: {attempts: 5, backoff: 1h, max_backoff: 2h}}
---
{kind: Target, name: refusing, type: http, url: "${secret.RECEIVER}/refuse"}
---
{kind: Target, name: skipping, type: http, url: "${secret.RECEIVER}/skip"}
---
{kind: Target, name: silent, type: http, url: "${secret.RECEIVER}/hang-up", idempotent: false}
---
{kind: Target, name: slow, type: http, url: "${secret.RECEIVER}/begin", completion: {within: 20d}}
---
{kind: Target, name: held, type: http, url: "${secret.RECEIVER}/accept", paused: true}
---
{kind: Target, name: trial, type: http, url: "${secret.RECEIVER}/accept", preview: true}
---
{kind: Calendar, name: warehouse, extends: cn-workdays, holidays: [2027-02-01..2027-02-04], workdays: [2027-10-07]}
---
{kind: Schedule, name: hourly, every: 1h, target: orders, payload: {report: hourly}, shards: 2, deadline: 30m}
---
{kind: Schedule, name: daily, cron: "0 9 * * *", zone: Asia/Shanghai, calendar: warehouse, target: orders, misfire: {policy: all}}
---
{kind: Contact, name: lin, zone: Asia/Shanghai, language: zh, addresses: {email: lin@example.com}}
---
kind: Policy
name: renewal
via: inbox
fallback: {unread_for: 2d, via: orders}
quiet_hours: "22:00-07:00"
steps: [{before: 7d}, {before: 1d}, {overdue: 1d, every: 1d, times: 2, escalate: true}]
---
{kind: Parameter, name: order_timeout, type: duration, values: {default: 2d, flash: 5m}, min: 1m, max: 7d}
---
{kind: Source, name: crm, type: http, url: "${secret.RECEIVER}", zone: Asia/Shanghai}
---
{kind: Model, name: advisor, url: "${secret.RECEIVER}/v1", model: stand-in}
---
kind: Scan
name: customers
source: crm
request: {path: "/customers?after={{ cursor }}", items: body.items, cursor: body.position}
key: id
changes: {full_every: 1d}
when: item.late
enrich: {model: advisor, prompt: "Advise on {{ item.name }}", fields: {advice: text}}
action: {target: orders, id: "call:{{ item.id }}", payload: {name: "{{ item.name }}"}}
---
kind: Scan
name: pages
source: crm
request: {path: /pages, items: body.items, next: body.next}
key: id
timeout: 5m
repeat: {per: run}
action:
  digest: {via: inbox, to: [lin], line: "page {{ item.id }}"}
---
{kind: Alert, name: held-up, metric: backlog, target: held, threshold: 1, for: 0s, via: orders, owner: Lin}
---
# Nothing uses the rest. They are here so that their settings are stored.
{kind: Source, name: postgres, type: postgres, dsn: "postgres://duly:written-out@db.invalid/shop", writable: true}
---
{kind: Source, name: mysql, type: mysql, dsn: "mysql://duly:written-out@db.invalid/shop"}
---
{kind: Source, name: sqlite, type: sqlite, dsn: "${secret.FOLDER}/shop.db"}
---
{kind: Source, name: files, type: files, path: /tmp, encoding: gbk}
---
{kind: Target, name: sql, type: sql, source: postgres, statements: [{sql: "DELETE FROM carts WHERE id = :id", no_rows: skip}], receipts: {table: receipts}}
---
{kind: Target, name: command, type: command, argv: ["true"], env: {MODE: quiet}}
---
{kind: Target, name: email, type: email, host: mail.invalid, from: duly@example.com, username: duly, password: written-out}
---
{kind: Target, name: dingtalk, type: dingtalk, url: "${secret.RECEIVER}/chat", secret: written-out}
---
{kind: Target, name: wecom, type: wecom, url: "${secret.RECEIVER}/chat"}
---
{kind: Target, name: feishu, type: feishu, url: "${secret.RECEIVER}/chat", secret: written-out}
---
{kind: Target, name: slack, type: slack, url: "${secret.RECEIVER}/chat"}
---
{kind: Target, name: wecom-app, type: wecom-app, base_url: "https://chat.invalid", corp_id: ww1234567890abcdef, agent_id: 1000002, secret: written-out}
---
{kind: Target, name: feishu-app, type: feishu-app, base_url: "https://chat.invalid", app_id: cli_a1b2c3d4e5f6, app_secret: written-out}
---
kind: Target
name: aliyun-sms
type: aliyun-sms
base_url: https://sms.invalid
access_key_id: example
access_key_secret: written-out
sign_name: 示例公司
template_code: SMS_123456789
params: {what: "{{ payload.title }}"}
---
{kind: Target, name: twilio, type: twilio, base_url: "https://sms.invalid", account_sid: AC00000000000000000000000000000000, auth_token: written-out, from: "+15005550006"}
---
{kind: Target, name: kafka, type: kafka, brokers: ["broker.invalid:9092"], topic: orders}
---
{kind: Target, name: rabbitmq, type: rabbitmq, url: "amqp://duly:written-out@broker.invalid/", routing_key: orders}
---
{kind: Target, name: redis, type: redis, url: "redis://broker.invalid", stream: orders}
