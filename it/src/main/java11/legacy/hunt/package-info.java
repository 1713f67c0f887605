/**
 * The application that the hunt generates: an interpreter for a tree of steps, with a client for
 * each kind of dependency. It records what each caller was told. See docs/hunt.md.
 */
package legacy.hunt;
