/** Sending mail through JavaMail and Jakarta Mail. */
package dev.resilience.agent.clients.smtp;
