-- Epochs and sessions. ARGV[5] names an action, and the answer is {clock, server, the fields of the state}.
local policy = call('INFO', 'memory'):match('maxmemory_policy:(%S+)')
if policy ~= 'noeviction' then
  return redis.error_reply('MAYEVICT ' .. tostring(policy))
end

local now = nowMillis()

local function begin(id, floor, ttlMillis)
  local start = digits(math.max(tonumber(floor), tonumber(ceiling) or 0, (now + 1 + ttlMillis) * 1000))
  durably('UNLINK', state, claims)
  durably('HSET', state, 'format', FORMAT, 'epoch', id, 'server', server, 'orders', roleOrders(),
    'members', members, 'start', start, 'token', start, 'ceiling', start)
end

-- A session is its pulse, the two clocks of its last renewal, and its details.
local function readSession()
  local pulse, details = (call('HGET', state, 'session:' .. session) or ''):match('^(%d+) %d+ %S+ (.*)$')
  return tonumber(pulse), details
end

local function writeSession(pulse, wallMillis, details)
  call('HSET', state, 'session:' .. session, string.format('%d %d %s ', pulse, now, wallMillis) .. details)
end

local function admitSession(pulse, wallMillis, details)
  if not readSession() then
    call('HINCRBY', state, 'sessions', 1)
  end
  writeSession(pulse, wallMillis, details)
  call('HSETNX', state, 'turn:' .. session, '')
end

local function removeSession()
  for _, claim in ipairs(claimsOf(session)) do
    call('ZREM', claims, claim)
  end
  call('HDEL', state, 'session:' .. session, 'turn:' .. session, 'sealed:' .. session)
  call('HINCRBY', state, 'sessions', -1)
  -- This may yet be undone by a failover, so it names no claim: waiters read their queues, and that read is confirmed.
  call('SPUBLISH', claims, '')
end

-- Each action gives true, or false if the epoch or the session is void.
local actions = {}

function actions.open(fresh, highestToken, ttlMillis)
  local usable = storedServer == server
    and (current or tonumber(call('HGET', state, 'start')) >= tonumber(highestToken))
  if not usable then
    begin(fresh, highestToken, ttlMillis)
  end
  return true
end

function actions.join(wallMillis, details)
  if current and not readSession() then
    admitSession(0, wallMillis, details)
    call('HSETNX', state, 'began', string.format('%d %s', now, wallMillis))
  end
  return current
end

function actions.renew(wallMillis, atLeast)
  if not (current and turn) then
    return false
  end
  local pulse, details = readSession()
  writeSession(atLeast == '' and pulse + 1 or math.max(pulse, tonumber(atLeast)), wallMillis, details)
  return true
end

function actions.survey()
  return current
end

function actions.finish(pulse)
  if current and readSession() == tonumber(pulse) then
    removeSession()
  end
  return true
end

-- The remaining actions are those of a Redlock node.

-- Takes on an epoch, if the node is still as the caller saw it. A late node has no vote until it is promoted.
function actions.adopt(seenServer, seenEpoch, floor, ttlMillis, admission, began)
  if server == seenServer and (storedServer == server and storedEpoch or '') == seenEpoch then
    begin(epoch, floor, ttlMillis)
    call('HSET', state, 'ttl', ttlMillis)
    if admission ~= '' then
      call('HSET', state, 'late', admission)
    end
    if began ~= '' then
      call('HSET', state, 'began', began)
    end
  end
  return true
end

function actions.view(ttlMillis)
  if storedServer == server and tonumber(ttlMillis) > (tonumber(call('HGET', state, 'ttl')) or 0) then
    call('HSET', state, 'ttl', ttlMillis)
  end
  return true
end

function actions.promote(admission)
  if current and late == admission then
    call('HDEL', state, 'late')
  end
  return true
end

-- Stops a session and keeps its claims, unless it has renewed since that pulse.
function actions.seal(pulse)
  local stored = readSession()
  if current and stored and stored <= tonumber(pulse) then
    local sealed = tonumber(call('HGET', state, 'sealed:' .. session)) or 0
    call('HSET', state, 'sealed:' .. session, math.max(sealed, tonumber(pulse)))
    call('HDEL', state, 'turn:' .. session)
  end
  return current
end

function actions.purge()
  if current and readSession() then
    removeSession()
  end
  return true
end

-- Lets in a session that a majority has renewed with this pulse, so that no seal of an earlier pulse can succeed.
function actions.reenter(pulse, wallMillis, details, fromTurn)
  local sealed = tonumber(call('HGET', state, 'sealed:' .. session)) or -1
  if current and not turn and sealed < tonumber(pulse) then
    call('HDEL', state, 'sealed:' .. session)
    admitSession(pulse, wallMillis, details)
    call('HSET', state, 'turn:' .. session, fromTurn)
  end
  return current
end

local outcome = actions[ARGV[5]](unpack(ARGV, 6)) and VOTER or VOID
return confirmable(outcome, {now, server, call('HGETALL', state)})
