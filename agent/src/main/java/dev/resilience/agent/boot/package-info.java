/**
 * Gets the agent into a JVM: the launcher and its isolated loader, which alone are on the
 * application's class path, the hook in {@code java.lang}, and access to the JDK's insides.
 */
package dev.resilience.agent.boot;
