/** Spring's WebClient. Only {@code typed} sees Spring's and Reactor's classes. */
package dev.resilience.agent.clients.webclient;
