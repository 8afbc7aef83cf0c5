CREATE TABLE stock (
  sku       VARCHAR(32) PRIMARY KEY,
  available INT NOT NULL CHECK (available >= 0),
  frozen    INT NOT NULL CHECK (frozen >= 0), -- held for pending orders
  sold      INT NOT NULL
);

CREATE TABLE orders (
  id         BIGINT AUTO_INCREMENT PRIMARY KEY,
  status     VARCHAR(16) NOT NULL DEFAULT 'pending', -- then paid or closed
  category   VARCHAR(32) NOT NULL,
  customer   VARCHAR(64) NOT NULL,
  sku        VARCHAR(32) NOT NULL,
  qty        INT NOT NULL,
  coupon     VARCHAR(32) NOT NULL,
  created_at DATETIME(3) NOT NULL, -- in UTC
  closed_at  DATETIME(3)
);

-- The scan pages through the pending orders by id.
CREATE INDEX orders_status_id ON orders (status, id);

INSERT INTO stock VALUES ('teapot', 1000000, 0, 0);
