-- Every change to an entry. KEYS[1] is the entry, and ARGV[1] names the change.
-- Each may be sent twice, as a cluster client does when a reply is lost.
local key, change = KEYS[1], ARGV[1]

-- A key of another type counts as empty, and is overwritten.
local held = redis.pcall('GET', key)
if type(held) ~= 'string' then held = '' end
local marked = held:sub(1, 1) == 'W'

local function store(entry, lifeMs)
  if entry == '' then redis.call('DEL', key) else redis.call('SET', key, entry, 'PX', lifeMs) end
  return 1
end

if change == 'swap' then -- expected, entry, life
  if held == ARGV[2] then return store(ARGV[3], ARGV[4]) end
  return held == ARGV[3] and 1 or 0
elseif change == 'put' then -- entry, life
  return marked and 0 or store(ARGV[2], ARGV[3])
end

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
if change == 'mark' then keep(ARGV[2], now + ARGV[3]) end
return store(#marks == 0 and '' or 'W' .. table.concat(marks, ' '), string.format('%.0f', last - now))
