/** A small Spring Boot web application. Spring scans this package for its beans. */
package legacy.bench.shop;
