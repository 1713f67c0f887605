/** Inbound rules, in real servlet containers. */
package dev.resilience.it.inbound;
