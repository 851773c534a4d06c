-- The start of every script. A script answers {status, members, answer}.
local state, claims, records = KEYS[1], KEYS[2], KEYS[3]
local given, counting, epoch, session = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]
local call = redis.call
local FORMAT = 1
local VOID, VOTER, LATE = 0, 1, 2

-- The replication id changes whenever data may have been lost: at a restart and at a promotion. It is read at every
-- call, because a connection can outlive a failover.
local replication = call('INFO', 'replication')
if not replication:find('role:master', 1, true) then
  return redis.error_reply('READONLY this server is a replica')
end
local _, idAt = replication:find('master_replid:', 1, true)
local server = replication:sub(idAt + 1, idAt + 40)

local format, storedEpoch, storedServer, storedOrders, storedMembers, token, ceiling, sessions, late, turn = unpack(call(
  'HMGET', state, 'format', 'epoch', 'server', 'orders', 'members', 'token', 'ceiling', 'sessions', 'late',
  'turn:' .. session))
if format and tonumber(format) > FORMAT then
  return redis.error_reply('NEWERFORMAT ' .. format)
end
local status = late and LATE or VOTER

-- Unless it is configured, the number of members is the highest ever seen, so replicas that are cut off still count.
local members = given
if counting ~= 'exactly' then
  local remembered = tonumber(storedMembers) or 1
  -- A pair's deposed primary can confirm nothing without the promoted replica, so that may go on as Cluster sees fit.
  if counting == 'shard' and remembered == 2 and storedServer ~= server then
    remembered = 1
  end
  local online = replication:find('connected_slaves:0', 1, true) and 0 or select(2, replication:gsub('state=online', ''))
  members = math.max(given, remembered, online + 1)
end
if members ~= (tonumber(storedMembers) or 1) then
  call('HSET', state, 'members', members)
end

-- How often this server has been told its role.
local function roleOrders()
  local stats, count = call('INFO', 'commandstats'), 0
  for _, label in ipairs({'cmdstat_slaveof:calls=', 'cmdstat_replicaof:calls='}) do
    local _, last = stats:find(label, 1, true)
    count = count + (last and tonumber(stats:match('^%d+', last + 1)) or 0)
  end
  return count
end

-- A deposed primary that is promoted before it was demoted keeps its replication id, although another has served
-- meanwhile. The server's own count shows that to every caller, however old the caller's news from Sentinel is.
if members > 1 and counting ~= 'shard' and storedServer == server and tonumber(storedOrders) ~= roleOrders() then
  call('HDEL', state, 'server')
  storedServer = false
end
local current = storedEpoch == epoch and storedServer == server

-- Sessions and claims are void after a restart, so they are kept out of the append-only file and cost no fsync.
redis.set_repl(redis.REPL_REPLICA)

local function durably(...)
  redis.set_repl(redis.REPL_ALL)
  call(...)
  redis.set_repl(redis.REPL_REPLICA)
end

-- WAIT covers only what the connection has written, so every answer that must be confirmed writes something.
local function confirmable(outcome, answer)
  if members > 1 then
    call('HINCRBY', state, 'probe', 1)
  end
  return {outcome, members, answer}
end

-- Lua's own conversion would round to 14 digits.
local function digits(number)
  return string.format('%016d', number)
end

local function nowMillis()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- A claim is one member of a sorted set: key, byte 255, token (16), session (16), number, a space, details.
local function claimsOf(owner)
  local found, from = {}, '-'
  repeat
    local page = call('ZRANGEBYLEX', claims, from, '+', 'LIMIT', 0, 1000)
    for _, claim in ipairs(page) do
      local mark = claim:find('\255', 1, true)
      if claim:sub(mark + 17, mark + 32) == owner then
        found[#found + 1] = claim
      end
    end
    from = '(' .. (page[#page] or '')
  until #page < 1000
  return found
end
