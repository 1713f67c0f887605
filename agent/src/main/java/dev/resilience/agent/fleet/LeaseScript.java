package dev.resilience.agent.fleet;

/**
 * What Redis runs, atomically and by its own clock. It returns the number of JVMs, then a share of
 * each limit.
 *
 * <p>Each JVM gets what it asks for, up to an equal part of what the others leave, and the rest is
 * spread evenly. A share grows only into what nobody holds, and permits that a JVM has used stay
 * held for their period, also after it has gone. For its first second a limit's record may lack
 * JVMs that hold a share, as after a restart of Redis, so then no share grows.
 */
final class LeaseScript {
  static final String TEXT =
      String.join(
          "\n",
          "local time = redis.call('TIME')",
          "local now, me, alive = time[1] * 1000 + math.floor(time[2] / 1000), ARGV[1], 5000",
          "redis.call('ZADD', KEYS[1], now, me)",
          "redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - alive)",
          "redis.call('PEXPIRE', KEYS[1], alive)",
          "local result = {redis.call('ZCARD', KEYS[1])}",
          "for k = 2, #KEYS do",
          "  local function argument(n) return tonumber(ARGV[5 * (k - 2) + 1 + n]) end",
          "  local limit, period, demand = argument(1), argument(2), argument(3)",
          "  local used, current = argument(4), argument(5)",
          "  redis.call('HSETNX', KEYS[k], 'since', now)",
          "  local fields, demands, held, since = redis.call('HGETALL', KEYS[k]), {demand}, 0, now",
          "  for i = 1, #fields, 2 do",
          "    if fields[i] == 'since' then since = tonumber(fields[i + 1])",
          "    elseif fields[i] ~= me then",
          "      local other = cjson.decode(fields[i + 1])",
          "      if now - other.at <= alive then",
          "        table.insert(demands, other.demand)",
          "        held = held + math.max(other.share, other.used)",
          "      elseif now - other.at <= period then held = held + other.used",
          "      else redis.call('HDEL', KEYS[k], fields[i]) end",
          "    end",
          "  end",
          "  table.sort(demands)",
          "  local left, fair = limit, nil",
          "  for i, asked in ipairs(demands) do",
          "    local part = math.min(asked, left / (#demands - i + 1))",
          "    if asked == demand and not fair then fair = part end",
          "    left = left - part",
          "  end",
          "  local share = math.min(math.ceil(fair + left / #demands), limit - held)",
          "  if now - since < 1000 then share = math.min(share, current) end",
          "  share = math.max(1, share)",
          "  local own = {at = now, demand = demand, used = used, share = share}",
          "  redis.call('HSET', KEYS[k], me, cjson.encode(own))",
          "  redis.call('PEXPIRE', KEYS[k], math.max(alive, period))",
          "  table.insert(result, share)",
          "end",
          "return result");

  private LeaseScript() {}
}
