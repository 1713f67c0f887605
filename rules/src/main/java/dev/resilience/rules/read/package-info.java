/**
 * Reads a rules file: bytes to YAML nodes, nodes to blocks of declared keys, merged blocks to
 * rules. It runs before the application starts, so a valid file meets no streams, lambdas or
 * regexes here.
 */
package dev.resilience.rules.read;
