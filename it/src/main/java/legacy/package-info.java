/**
 * The applications under test: ordinary Java 8 code that knows nothing of the agent or of JUnit.
 * Code that needs Java 11 is in {@code src/main/java11}.
 */
package legacy;
