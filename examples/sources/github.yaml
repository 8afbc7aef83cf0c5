# Tells the assignees of open GitHub issues whose milestone is past. See docs/sources.md.
kind: Source
name: github
type: http
url: https://api.github.com
headers:
  Authorization: Bearer ${secret.GITHUB}
  Accept: application/vnd.github+json
  X-GitHub-Api-Version: "2022-11-28"
---
kind: Scan
name: github-overdue
source: github
request:
  # Newest first: an issue that is edited meanwhile then pushes no other off an unread page.
  path: /repos/example/app/issues?state=all&sort=updated&direction=desc&per_page=100&since={{ since }}
  items: filter(body, .pull_request == nil) # the list has pull requests too
  next: links.next
  item: /repos/example/app/issues/{{ key }}
  not_found: hidden # a deleted issue is 410
key: number
changes: {column: updated_at, lookback: 5m, full_every: 12h}
when: >-
  item.state == "open" && item.assignee != nil
  && item.milestone?.due_on != nil && date(item.milestone.due_on) < now
link: item.html_url
repeat: {every: 7d}
action:
  digest:
    via: inbox
    to: "{{ item.assignee.login }}"
    title: Issues past their milestone
    line: "#{{ item.number }} {{ item.title }} ({{ item.milestone.title }})"
