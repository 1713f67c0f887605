/** Applications that write to a store, a broker, a directory, a mail server or a plain socket. */
package legacy.stores;
