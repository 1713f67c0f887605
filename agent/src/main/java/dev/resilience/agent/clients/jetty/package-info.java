/**
 * Jetty's client, 9.4 to 12. Those versions share few types, so this package knows them by name
 * only. Each attempt sends the application's own request object, with a listener of the agent's in
 * place of the application's.
 */
package dev.resilience.agent.clients.jetty;
