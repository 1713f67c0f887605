/**
 * The {@code queue} fallback: writes that wait on disk, and their delivery. It knows no client.
 * docs/queue.md describes the files, which outlive any version of this code.
 */
package dev.resilience.agent.protocols.http.queue;
