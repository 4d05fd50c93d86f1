-- Every read of an entry, and every change. KEYS[1] is the entry, and ARGV[1] names the command.
-- Each may be sent twice, as a cluster client does when a reply is lost.
local key, command = KEYS[1], ARGV[1]

-- A key of another type counts as empty, and is overwritten.
local held = redis.pcall('GET', key)
if type(held) ~= 'string' then held = '' end
local marked = held:sub(1, 1) == 'W'

local function store(stamp, entry, lifeMs)
  if entry == '' then redis.call('DEL', key) else redis.call('SET', key, stamp .. entry, 'PX', lifeMs) end
  return 1
end

if command == 'mark' or command == 'clear' then
  -- 'mark' has an xid and a life, and 'clear' an xid. Both drop whatever is not another's live mark.
  -- Each mark has its own end, so that a stream of writers cannot keep a dead one's alive.
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local marks, last = {}, now
  local function keep(xid, ends)
    marks[#marks + 1] = string.format('%s=%.0f', xid, ends)
    last = math.max(last, ends)
  end
  if marked then
    for xid, ends in held:sub(2):gmatch('([^ =]+)=(%d+)') do
      if xid ~= ARGV[2] and tonumber(ends) > now then keep(xid, tonumber(ends)) end
    end
  end
  if command == 'mark' then keep(ARGV[2], now + ARGV[3]) end
  -- A mark has no stamp: one that should have gone only costs some misses.
  return store('', #marks == 0 and '' or 'W' .. table.concat(marks, ' '), string.format('%.0f', last - now))
end

-- A promoted replica or a restarted server may have missed an invalidation. Either has a new replication
-- id, so a value or a lease is stamped with that id, and counts as empty under any other.
local info = redis.pcall('INFO', 'replication')
local _, at = string.find(type(info) == 'string' and info or '', 'master_replid:', 1, true)
if not at then
  return redis.error_reply('ERR the cache cannot notice a failover without INFO replication; allow its user +info')
elseif not info:find('role:master', 1, true) then
  return redis.error_reply('ERR this server is a replica, and may be behind; connect the cache to the primary')
end
local stamp = 'R' .. info:sub(at + 1, at + 40)
if not marked and held:sub(1, #stamp) ~= stamp then held = '' end

-- The reader cuts the stamp off, since Lua is slow to copy a long string.
if command == 'get' then return held end

if not marked then held = held:sub(#stamp + 1) end
if command == 'swap' then -- expected, entry, life
  if held == ARGV[2] then return store(stamp, ARGV[3], ARGV[4]) end
  return held == ARGV[3] and 1 or 0
end
return marked and 0 or store(stamp, ARGV[2], ARGV[3]) -- 'put': entry, life
