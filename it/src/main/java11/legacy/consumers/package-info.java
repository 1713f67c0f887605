/** Applications that consume messages, and call a dependency for each. */
package legacy.consumers;
