/** Applications that call HTTP servers. */
package legacy.http;
