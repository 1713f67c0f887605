/** Steps that use a cache, a document store, a broker, a directory, a mail server or a socket. */
package legacy.hunt.stores;
