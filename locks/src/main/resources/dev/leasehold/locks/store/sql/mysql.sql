-- Leasehold's tables for MySQL and MariaDB. Times are microseconds by the server's clock and milliseconds by a pod's.
-- Keep the binary types: a text collation would take different keys for the same one.
CREATE TABLE IF NOT EXISTS leasehold_locks (
  lock_name VARBINARY(400) PRIMARY KEY,
  format INT NOT NULL,
  token BIGINT NOT NULL
) ENGINE = InnoDB;
CREATE TABLE IF NOT EXISTS leasehold_sessions (
  lock_name VARBINARY(400) NOT NULL,
  epoch VARBINARY(16) NOT NULL,
  session VARBINARY(16) NOT NULL,
  details BLOB NOT NULL,
  turn BIGINT NOT NULL,
  pulse BIGINT NOT NULL,
  renewed_micros BIGINT NOT NULL,
  renewed_wall BIGINT NOT NULL,
  PRIMARY KEY (lock_name, epoch, session)
) ENGINE = InnoDB;
CREATE TABLE IF NOT EXISTS leasehold_claims (
  number BIGINT NOT NULL,
  session VARBINARY(16) NOT NULL,
  epoch VARBINARY(16) NOT NULL,
  queue VARBINARY(528) NOT NULL,
  token BIGINT NOT NULL,
  details VARBINARY(1024) NOT NULL,
  PRIMARY KEY (number, session, epoch),
  KEY in_order (queue, token)
) ENGINE = InnoDB;
CREATE TABLE IF NOT EXISTS leasehold_records (
  lock_name VARBINARY(400) NOT NULL,
  name VARBINARY(600) NOT NULL,
  version VARBINARY(16) NOT NULL,
  content MEDIUMBLOB NOT NULL,
  written_micros BIGINT NOT NULL,
  PRIMARY KEY (lock_name, name)
) ENGINE = InnoDB;
-- Last, so that epochs without claims can only mean that the claims were dropped.
CREATE TABLE IF NOT EXISTS leasehold_epochs (
  lock_name VARBINARY(400) PRIMARY KEY,
  epoch VARBINARY(16) NOT NULL,
  server VARBINARY(400) NOT NULL,
  token_floor BIGINT NOT NULL,
  began_micros BIGINT,
  began_wall BIGINT
) ENGINE = InnoDB;
