/** Applications that use Redis through Jedis, Lettuce and Spring's cache. */
package legacy.redis;
