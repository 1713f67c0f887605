package dev.resilience.rules.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaId;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import dev.resilience.rules.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RulesSchemaTest {
  private static final JsonSchemaFactory FACTORY =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);
  private static final JsonSchema SCHEMA = FACTORY.getSchema(RulesSchema.json());

  @Test
  void theSchemaIsAValidSchema() {
    assertThat(
            FACTORY
                .getSchema(SchemaLocation.of(SchemaId.V7))
                .validate(RulesSchema.json(), InputFormat.JSON))
        .isEmpty();
  }

  @Test
  void aFileWithEverySectionAndFormPasses() throws Exception {
    assertThat(SCHEMA.validate(Samples.everything(), InputFormat.YAML)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rules: [{http: a}]",
        "log: {}",
        "rules: []\nrule: 1",
        "rules: []\nadmin: {port: 70000}",
        "rules: []\nlog: {format: xml}",
        "rules: []\npolicies: {p: {timeout: 5}}",
        "rules: []\npolicies: {p: {retry: {max-attempts: 0}}}",
        "rules: []\npolicies: {p: {retry: {maxAtempts: 1}}}",
        "rules: []\npolicies: {p: {fallback: [{queue: {}}]}}",
        "rules: []\npolicies: {p: {fallback: [{value: 1, method: a}]}}"
      })
  void theSchemaAndTheReaderRefuseTheSameMistakes(String yaml) {
    assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).isNotEmpty();
    assertThat(Samples.errors(yaml)).isNotEmpty();
  }

  @Test
  void theSchemaAndTheReaderAcceptEveryDefaultAsPrinted() {
    for (Setting<Section> section : List.of(PolicyKeys.CIRCUIT_BREAKER, PolicyKeys.RETRY)) {
      for (Setting<?> setting : section.keys().settings()) {
        if (setting.byDefault() != null) {
          String yaml =
              Samples.fileWith(
                  "http: a, "
                      + section.name
                      + ": {"
                      + setting.name
                      + ": "
                      + setting.print(setting.byDefault())
                      + "}");
          assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).as(yaml).isEmpty();
          assertThat(Samples.errors(yaml)).as(yaml).isEmpty();
        }
      }
    }
  }
}
