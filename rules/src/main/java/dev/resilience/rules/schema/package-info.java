/**
 * Declares each key of the rules file once, and makes the JSON Schema from that. Knows no YAML. To
 * add a key, declare it in its section's class here and read it where that section is built.
 */
package dev.resilience.rules.schema;
