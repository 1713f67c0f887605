/**
 * Runs the services as real JVMs under load, breaks the last one, and measures what users of the
 * first one see. A {@link demo.run.Launcher} decides what protects them.
 */
package demo.run;
