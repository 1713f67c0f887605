package dev.resilience.agent.clients.ldap;

import java.util.Arrays;
import java.util.List;
import javax.naming.ldap.Control;
import org.jspecify.annotations.Nullable;

/** The request controls that change how an operation may be guarded. */
enum Controls {
  /** A persistent search, a content synchronization or Active Directory's change notification. */
  WAITING("2.16.840.1.113730.3.4.3", "1.3.6.1.4.1.4203.1.9.1.1", "1.2.840.113556.1.4.528"),
  PAGED("1.2.840.113556.1.4.319"),
  TRANSACTION("1.3.6.1.1.21.2");

  @SuppressWarnings("ImmutableEnumChecker") // Nothing changes the list.
  private final List<String> ids;

  Controls(String... ids) {
    this.ids = Arrays.asList(ids);
  }

  /** Takes the provider's array of controls, or null. */
  boolean areAmong(@Nullable Object controls) {
    if (controls instanceof Control[]) {
      for (Control control : (Control[]) controls) {
        if (control != null && ids.contains(control.getID())) {
          return true;
        }
      }
    }
    return false;
  }
}
