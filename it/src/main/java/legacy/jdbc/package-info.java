/** Applications that talk to a database. */
package legacy.jdbc;
