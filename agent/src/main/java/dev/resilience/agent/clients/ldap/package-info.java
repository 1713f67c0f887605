/**
 * The operations of JNDI's LDAP provider. Its classes are private to the JDK, so they are read by
 * name. Depends on the weaver and the spi.
 */
package dev.resilience.agent.clients.ldap;
