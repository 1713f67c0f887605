/** The agent's own HTTP requests. They share no cookie, credential or pool with the application. */
package dev.resilience.agent.outbound;
