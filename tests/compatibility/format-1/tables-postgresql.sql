-- The tables of Entente's barrier, for PostgreSQL.
CREATE TABLE IF NOT EXISTS entente_barrier (
  began BIGINT NOT NULL,
  xid VARCHAR(255) COLLATE "C" NOT NULL,
  branch VARCHAR(255) COLLATE "C" NOT NULL,
  state VARCHAR(16) NOT NULL,
  answer BYTEA,
  PRIMARY KEY (began, xid, branch)
);

CREATE TABLE IF NOT EXISTS entente_barrier_store (
  id INT NOT NULL PRIMARY KEY,
  format INT NOT NULL,
  store_id VARCHAR(64) NOT NULL,
  horizon BIGINT NOT NULL
);
-- The table of Entente's idempotence records, for PostgreSQL.
CREATE TABLE IF NOT EXISTS entente_idempotence (
  id VARCHAR(255) COLLATE "C" NOT NULL PRIMARY KEY,
  status VARCHAR(64) NOT NULL,
  request VARCHAR(64),
  holder VARCHAR(64),
  lease_until BIGINT,
  result BYTEA,
  expires_at BIGINT NOT NULL
);

CREATE INDEX IF NOT EXISTS entente_idempotence_expiry ON entente_idempotence (expires_at);
