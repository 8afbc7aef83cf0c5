kind: Source
name: workspace
type: http
url: http://127.0.0.1:9000
zone: Asia/Shanghai
---
kind: Target
name: chat
type: http
url: http://127.0.0.1:9000/chat
---
kind: Model
name: summariser
url: http://127.0.0.1:9000/v1
model: stand-in
---
# It reads every task, not only those that changed: a deadline passes without anyone touching its task.
kind: Scan
name: task-review
preview: true
source: workspace
request:
  path: /tasks
  items: body.tasks
  item: /tasks/{{ key }} # asked again just before a message goes out
key: id
when: '!item.done && date(item.due_at) < now'
level: 'now - date(item.due_at) > duration("3d") ? "high" : "low"'
link: '"http://127.0.0.1:9000/tasks/" + key'
repeat: {per: level, every: 7d}
action:
  digest:
    via: chat
    to: "{{ item.owner }}"
    title: Overdue tasks
    line: "{{ key }} {{ item.title }}: {{ level }} risk, due {{ item.due_at }}"
---
kind: Schedule
name: task-review
cron: "0 9 * * *"
zone: Asia/Shanghai
scan: task-review
---
kind: Scan
name: page-watch
preview: true
source: workspace
request:
  path: /pages?after={{ cursor }}
  items: body.pages
  next: 'body.more ? withQuery(url, "after", body.position) : nil'
  cursor: body.position
  deleted: item.deleted == true
  item: /pages/{{ key }} # 410 is deleted, and 403 is hidden
key: id
changes: {full_every: 7d} # the feed is silent about a page that is closed to Duly; a full pass misses it, and asks
item_version: item.version
when: change != "unchanged"
link: '"http://127.0.0.1:9000/pages/" + key'
readers: item.readers
repeat: {per: change}
enrich:
  model: summariser
  prompt: |-
    Say in one sentence what this means for the readers of the page "{{ item.title }}", which was {{ change }}.
    {{ diff }}
  fields: {summary: text}
action:
  digest:
    via: chat
    to: [ada, lin]
    title: Knowledge base
    line: >-
      {{ change == "hidden" ? "Page " + key + " can no longer be read" : item.title + " was " + change
      }}{{ change == "changed" ? "\n" + diff : "" }}
---
kind: Schedule
name: page-watch
cron: "0 9 * * *"
zone: Asia/Shanghai
scan: page-watch
