/** Compiled against RxJava 1, and loaded beside the application's copy of it. */
package dev.resilience.agent.clients.rxjava.v1;
