/**
 * One suite that every HTTP client passes. To add a client, write its {@code legacy.http.Driver}
 * and one nested class that extends {@code ClientSuite}. To try a client on another JDK, extend
 * {@code ClientCore}:
 *
 * <pre>{@code
 * @Nested class OnJava8 extends ClientCore {{ use(UrlConnectionDriver.class).jdk(8); }}
 * }</pre>
 */
package dev.resilience.it.http;
