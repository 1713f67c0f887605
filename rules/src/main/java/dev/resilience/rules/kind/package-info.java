/**
 * Holds one descriptor for each kind of call, and the patterns that select such calls. {@link
 * dev.resilience.rules.kind.Kinds} lists the descriptors, and the reader, the JSON Schema and the
 * commands follow that list. This package knows no YAML and no client library.
 */
package dev.resilience.rules.kind;
