-- The tables of Entente's barrier, for MariaDB and MySQL.
CREATE TABLE IF NOT EXISTS entente_barrier (
  began BIGINT NOT NULL,
  xid VARBINARY(255) NOT NULL,
  branch VARBINARY(255) NOT NULL,
  state VARCHAR(16) NOT NULL,
  answer LONGBLOB,
  PRIMARY KEY (began, xid, branch)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS entente_barrier_store (
  id INT NOT NULL PRIMARY KEY,
  format INT NOT NULL,
  store_id VARCHAR(64) NOT NULL,
  horizon BIGINT NOT NULL
) ENGINE=InnoDB;
-- The table of Entente's idempotence records, for MariaDB and MySQL.
CREATE TABLE IF NOT EXISTS entente_idempotence (
  id VARBINARY(255) NOT NULL PRIMARY KEY,
  status VARBINARY(64) NOT NULL,
  request VARBINARY(64),
  holder VARBINARY(64),
  lease_until BIGINT,
  result LONGBLOB,
  expires_at BIGINT NOT NULL,
  INDEX entente_idempotence_expiry (expires_at)
) ENGINE=InnoDB;
