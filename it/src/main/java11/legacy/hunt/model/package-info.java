/** What the hunt sends to the application, and what it gets back. All of it is immutable. */
package legacy.hunt.model;
