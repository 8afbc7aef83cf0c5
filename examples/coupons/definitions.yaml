kind: Target
name: push
type: http
url: http://127.0.0.1:9000/push
secret: ${secret.COUPONS}
concurrency: 8
---
kind: Target
name: sms
type: http
url: http://127.0.0.1:9000/sms
secret: ${secret.COUPONS}
concurrency: 8
---
kind: Policy
name: coupon
via: push
fallback: {unread_for: 30m, via: sms}
quiet_hours: "22:00-08:00"
steps:
  - {before: 7d, at: "09:00"}
  - {before: 3d, at: "09:00"}
  - {before: 1d, at: "09:00"}
  - {before: 3h} # on the day; for a coupon that expires at 02:00, just before the quiet hours
---
kind: Contact
name: lin
zone: Asia/Shanghai
language: zh
addresses: {phone: "+8613800000000"}
---
kind: Contact
name: ada
zone: America/New_York
language: en
addresses: {phone: "+12025550100"}
---
kind: Alert
name: coupons-missed
metric: missed
policy: coupon
via: inbox # not push or sms, which may be what is slow
owner: marketing
