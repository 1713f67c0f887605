/** JDBC on real servers, drivers, pools and frameworks. */
package dev.resilience.it.jdbc;
