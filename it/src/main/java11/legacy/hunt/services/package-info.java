/** The application's own methods, which {@code method} rules name. */
package legacy.hunt.services;
