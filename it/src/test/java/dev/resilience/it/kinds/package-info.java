/** The suite that every kind of call passes, and a made-up kind added as a contributor would. */
package dev.resilience.it.kinds;
