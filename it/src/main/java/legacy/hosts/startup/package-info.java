/** Applications that are particular about how classes and JDK services get loaded. */
package legacy.hosts.startup;
