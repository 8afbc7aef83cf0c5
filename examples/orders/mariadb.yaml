kind: Source
name: shop
type: mysql
dsn: ${secret.SHOP_DSN}
zone: UTC
writable: true
