/** WebClient's requests as HTTP calls. Compiled against Spring 5.3, and linked to 6 as well. */
package dev.resilience.agent.clients.webclient.typed;
