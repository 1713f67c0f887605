package dev.resilience.it.hunt.servers;

import java.util.List;

/**
 * What one run's server has recorded.
 *
 * @param effects each write that took effect
 * @param ordered whether the effects are in the order in which they happened
 * @param requests each request that arrived, where the server can tell
 * @param holdsLock whether a session still holds the run's lock
 */
public record Records(
    List<Origin> effects, boolean ordered, List<Origin> requests, boolean holdsLock) {}
