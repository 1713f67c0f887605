/**
 * The JDK's HttpURLConnection, which its HTTPS connection delegates to. One call is spread over
 * several methods here: it is let in at the first that touches the network, and judged at {@code
 * getInputStream}.
 */
package dev.resilience.agent.clients.urlconnection;
