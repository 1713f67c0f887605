package dev.resilience.agent.observe.view;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class SituationTest {
  /** The log first needs these in an outage, when a full heap would break an initializer. */
  @Test
  void theClassesThatDescribeAnOutageHaveNoStaticInitializer() {
    assertThat(new ClassFileImporter().importPackagesOf(Situation.class))
        .filteredOn(
            type ->
                type.getName().matches(".*\\.(Situation|GuardSnapshot|CurrentGuards|Counts)\\b.*"))
        .isNotEmpty()
        .allMatch(type -> type.getStaticInitializer().isEmpty());
  }
}
