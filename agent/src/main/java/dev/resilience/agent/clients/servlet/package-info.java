/**
 * Guards the requests that a servlet container serves. It knows the Servlet API alone, in its
 * {@code javax} and {@code jakarta} spellings, and no container.
 */
package dev.resilience.agent.clients.servlet;
