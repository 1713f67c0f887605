/** The operations of JNDI's LDAP provider. */
package dev.resilience.agent.clients.ldap;
