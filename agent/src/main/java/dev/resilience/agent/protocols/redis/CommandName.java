package dev.resilience.agent.protocols.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** What the name of a Redis command tells of it. A command that is not listed is a write. */
public final class CommandName {
  /** What a command does, as far as the policies care. */
  public enum Role {
    /** It changes nothing, so it may be repeated. */
    READ,
    WRITE,
    /** It deletes, acknowledges, or sets when a key goes. */
    CLEAN_UP,
    /** It runs a script, which may release a lock. */
    SCRIPT,
    /** It lists keys, which is how a cache is cleared. */
    LISTING,
    /** It waits for data or for replicas by design. */
    BLOCKING,
    /** It begins, changes or ends a stream of messages. */
    SUBSCRIPTION,
    /** It begins or ends a transaction. */
    TRANSACTION,
    /** It concerns the connection itself, as logging in does. */
    SETUP
  }

  private static final Map<String, Role> ROLES = new HashMap<>();
  private static final Map<String, Integer> KEY_POSITIONS = new HashMap<>();

  static {
    list(
        Role.READ,
        "GET GETEX MGET GETRANGE SUBSTR STRLEN GETBIT BITCOUNT BITPOS BITFIELD_RO EXISTS TYPE TTL"
            + " PTTL EXPIRETIME PEXPIRETIME DUMP OBJECT HGET HMGET HGETALL HEXISTS HKEYS HVALS HLEN"
            + " HSTRLEN HRANDFIELD HSCAN HTTL HPTTL LINDEX LLEN LPOS LRANGE SCARD SISMEMBER"
            + " SMISMEMBER SMEMBERS SRANDMEMBER SSCAN SDIFF SINTER SINTERCARD SUNION ZCARD ZCOUNT"
            + " ZLEXCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK ZRANGE ZREVRANGE ZRANGEBYSCORE"
            + " ZREVRANGEBYSCORE ZRANGEBYLEX ZREVRANGEBYLEX ZRANDMEMBER ZSCAN ZDIFF ZINTER"
            + " ZINTERCARD ZUNION PFCOUNT GEODIST GEOHASH GEOPOS GEOSEARCH GEORADIUS_RO"
            + " GEORADIUSBYMEMBER_RO XLEN XRANGE XREVRANGE XREAD XPENDING XINFO SORT_RO EVAL_RO"
            + " EVALSHA_RO FCALL_RO JSON.GET JSON.MGET PING ECHO INFO TIME DBSIZE RANDOMKEY ROLE");
    list(
        Role.CLEAN_UP,
        "DEL UNLINK GETDEL DELEX HDEL HGETDEL SREM LREM ZREM ZREMRANGEBYLEX ZREMRANGEBYRANK"
            + " ZREMRANGEBYSCORE XACK XACKDEL XDEL XDELEX JSON.DEL JSON.FORGET FLUSHDB FLUSHALL"
            + " EXPIRE PEXPIRE EXPIREAT PEXPIREAT HEXPIRE HPEXPIRE HEXPIREAT HPEXPIREAT");
    list(Role.SCRIPT, "EVAL EVALSHA FCALL SCRIPT");
    list(Role.LISTING, "KEYS SCAN");
    list(
        Role.BLOCKING,
        "BLPOP BRPOP BRPOPLPUSH BLMOVE BLMPOP BZPOPMIN BZPOPMAX BZMPOP WAIT WAITAOF");
    list(
        Role.SUBSCRIPTION,
        "SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE MONITOR SYNC PSYNC");
    list(Role.TRANSACTION, "WATCH UNWATCH MULTI EXEC DISCARD");
    list(Role.SETUP, "AUTH HELLO SELECT READONLY READWRITE QUIT CLIENT RESET HIMPORT");
    keyAt(
        -1,
        "PING ECHO INFO TIME DBSIZE RANDOMKEY ROLE FLUSHDB FLUSHALL SCRIPT FUNCTION KEYS SCAN ACL"
            + " CLUSTER COMMAND CONFIG DEBUG LATENCY MODULE PUBSUB SENTINEL SLOWLOG SWAPDB MIGRATE"
            + " XREAD XREADGROUP AUTH HELLO SELECT CLIENT");
    keyAt(
        1,
        "OBJECT MEMORY XINFO XGROUP BITOP SINTERCARD ZDIFF ZINTER ZINTERCARD ZUNION LMPOP ZMPOP");
    keyAt(2, "EVAL EVALSHA FCALL EVAL_RO EVALSHA_RO FCALL_RO");
  }

  /** The name is in upper case. */
  public final String name;

  public final Role role;

  /** The length of the name, which each command reads. */
  public final int length;

  /** The first key's place among the arguments, or -1 if there is no fixed place. */
  final int keyPosition;

  /** Whether the keys follow the word STREAMS, before which the word BLOCK may stand. */
  final boolean readsStreams;

  public CommandName(byte[] spelling) {
    name = new String(spelling, ISO_8859_1).toUpperCase(Locale.ROOT);
    length = spelling.length;
    role = ROLES.getOrDefault(name, Role.WRITE);
    keyPosition = KEY_POSITIONS.getOrDefault(name, 0);
    readsStreams = is("XREAD") || is("XREADGROUP");
  }

  public boolean is(String other) {
    return name.equals(other);
  }

  public boolean onlyReads() {
    return role == Role.READ || role == Role.LISTING;
  }

  boolean readsManyKeys() {
    return is("MGET") || is("EXISTS");
  }

  private static void list(Role role, String names) {
    for (String name : names.split(" ", -1)) {
      ROLES.put(name, role);
    }
  }

  private static void keyAt(int position, String names) {
    for (String name : names.split(" ", -1)) {
      KEY_POSITIONS.put(name, position);
    }
  }
}
