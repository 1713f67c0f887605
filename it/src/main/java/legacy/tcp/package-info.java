/** Old applications that talk to their servers over plain sockets. */
package legacy.tcp;
