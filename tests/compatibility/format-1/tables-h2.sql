-- The tables of Entente's barrier, for H2.
CREATE TABLE IF NOT EXISTS entente_barrier (
  began BIGINT NOT NULL,
  xid VARBINARY(255) NOT NULL,
  branch VARBINARY(255) NOT NULL,
  state VARCHAR(16) NOT NULL,
  answer VARBINARY,
  PRIMARY KEY (began, xid, branch)
);

CREATE TABLE IF NOT EXISTS entente_barrier_store (
  id INT NOT NULL PRIMARY KEY,
  format INT NOT NULL,
  store_id VARCHAR(64) NOT NULL,
  horizon BIGINT NOT NULL
);
-- The table of Entente's idempotence records, for H2.
CREATE TABLE IF NOT EXISTS entente_idempotence (
  id VARBINARY(255) NOT NULL PRIMARY KEY,
  status VARBINARY(64) NOT NULL,
  request VARBINARY(64),
  holder VARBINARY(64),
  lease_until BIGINT,
  result VARBINARY,
  expires_at BIGINT NOT NULL
);

CREATE INDEX IF NOT EXISTS entente_idempotence_expiry ON entente_idempotence (expires_at);
