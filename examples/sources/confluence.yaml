# Tells a team what has changed in a Confluence Cloud space. See docs/sources.md.
kind: Source
name: confluence
type: http
url: https://example.atlassian.net/wiki
headers:
  Authorization: Basic ${secret.CONFLUENCE} # the base64 of EMAIL:API_TOKEN
---
kind: Scan
name: confluence-changes
source: confluence
request:
  # CQL reads a date in a zone of its own, so the search begins a day early.
  path: >-
    /rest/api/content/search?limit=50&expand=version,body.storage&cql=space = DOCS AND type = page{{
    since == nil ? "" : " AND lastmodified >= " + (since - duration("1d")).Format("2006-01-02") }} ORDER BY created
  items: body.results
  next: body._links.next # it lacks /wiki, which the source's url supplies
  check: headers["X-Seraph-LoginReason"] not in ["AUTHENTICATED_FAILED", "AUTHENTICATION_DENIED"]
  # Confluence answers 404 for a page that is forbidden and for one that is gone.
  # So only a page in the trash counts as deleted.
  item: /rest/api/content/{{ key }}?status=any&expand=version,body.storage
  deleted: item.status in ["trashed", "deleted"]
  not_found: hidden
key: id
changes: {column: version.when, lookback: 10m, full_every: 1d}
item_version: item.version.number
# The first run only takes note of the pages, or it would announce the whole space as added.
when: '!first_run && change in ["added", "changed", "deleted"]'
link: '"https://example.atlassian.net/wiki" + item._links.webui'
# Give the source an account that can read only what all of these people may.
readers: '["ada", "lin"]'
repeat: {per: change}
action:
  digest:
    via: inbox
    to: '{{ ["ada", "lin"] }}'
    title: Changes in DOCS
    line: "{{ item.title }}: {{ change }}"
