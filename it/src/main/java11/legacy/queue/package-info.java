/** Applications whose writes are queued. */
package legacy.queue;
