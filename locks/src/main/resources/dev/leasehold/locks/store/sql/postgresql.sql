-- Leasehold's tables for PostgreSQL. Times are microseconds by the server's clock and milliseconds by a pod's.
-- Keep UNLOGGED: a crash or a failover empties those tables, which is how sidecars learn that claims may be lost.
CREATE TABLE IF NOT EXISTS leasehold_locks (
  lock_name bytea PRIMARY KEY,
  format integer NOT NULL,
  token bigint NOT NULL
);
CREATE UNLOGGED TABLE IF NOT EXISTS leasehold_epochs (
  lock_name bytea PRIMARY KEY,
  epoch bytea NOT NULL,
  server text NOT NULL,
  token_floor bigint NOT NULL,
  began_micros bigint,
  began_wall bigint
);
CREATE TABLE IF NOT EXISTS leasehold_sessions (
  lock_name bytea NOT NULL,
  epoch bytea NOT NULL,
  session bytea NOT NULL,
  details bytea NOT NULL,
  turn bigint NOT NULL,
  pulse bigint NOT NULL,
  renewed_micros bigint NOT NULL,
  renewed_wall bigint NOT NULL,
  PRIMARY KEY (lock_name, epoch, session)
);
CREATE UNLOGGED TABLE IF NOT EXISTS leasehold_claims (
  number bigint NOT NULL,
  session bytea NOT NULL,
  epoch bytea NOT NULL,
  queue bytea NOT NULL,
  token bigint NOT NULL,
  details bytea NOT NULL,
  PRIMARY KEY (number, session, epoch),
  UNIQUE (queue, token)
);
CREATE TABLE IF NOT EXISTS leasehold_records (
  lock_name bytea NOT NULL,
  name bytea NOT NULL,
  version bytea NOT NULL,
  content bytea NOT NULL,
  written_micros bigint NOT NULL,
  PRIMARY KEY (lock_name, name)
);
