/** Sends messages to ActiveMQ, and handles them in a listener. */
package legacy.hunt.jms;
