/**
 * Apache HttpClient. This package knows the client's classes by name only. Each one below it is
 * compiled against one major version, and is loaded through {@code TypedAdapters}.
 */
package dev.resilience.agent.clients.apache;
