kind: Source
name: shop
type: postgres
dsn: ${secret.SHOP_DSN}
zone: UTC
writable: true
