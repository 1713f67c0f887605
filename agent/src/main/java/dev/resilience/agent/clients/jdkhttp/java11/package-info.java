/** The adapter for the JDK's {@code HttpClient}, which needs Java 11 and is compiled apart. */
package dev.resilience.agent.clients.jdkhttp.java11;
