/** The JDK's {@code HttpClient}: its pointcut, which loads on any Java. */
package dev.resilience.agent.clients.jdkhttp;
