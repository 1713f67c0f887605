/**
 * Sending mail through JavaMail and Jakarta Mail. Their classes have had three sets of package
 * names, so they are read by name. Depends on the weaver, the protocols and the spi.
 */
package dev.resilience.agent.clients.smtp;
