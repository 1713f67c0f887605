/** Reads and writes through each HTTP client. No client sends a write again by itself. */
package legacy.hunt.http;
