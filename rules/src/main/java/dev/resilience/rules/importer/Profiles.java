package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses documents and profile files as Spring Boot does, and says which it left out. */
final class Profiles {
  private static final int MOST = 100;

  /** Spring lets properties beat YAML, so they are read last. */
  private static final List<String> EXTENSIONS =
      Collections.unmodifiableList(Arrays.asList(".yaml", ".yml", ".properties"));

  final Configuration configuration;
  final Set<String> active = new LinkedHashSet<>();
  final List<String> fileNames = new ArrayList<>();

  private final Notes notes;

  Profiles(List<Path> files, List<String> asked, Notes notes) throws ImportException {
    this.notes = notes;
    this.configuration = new Configuration(notes);
    List<List<Property>> documents = new ArrayList<>();
    for (Path file : files) {
      documents.addAll(read(file));
    }
    activate(documents, asked);
    Set<String> mentioned = new HashSet<>();
    for (String profile : active) {
      for (Path file : filesOf(profile, files)) {
        mentioned.add(profile);
        documents.addAll(files.contains(file) ? Collections.emptyList() : read(file));
      }
    }
    for (List<Property> document : documents) {
      Property condition = condition(document);
      if (condition != null) {
        Collections.addAll(mentioned, condition.value.split("[()&|!,\\s]+", -1));
      }
      if (condition == null
          || (!isPlatform(condition) && ProfileExpression.matches(condition, active))) {
        configuration.add(document);
      } else if (document.stream()
          .anyMatch(p -> p.isUnder("resilience4j") || p.isUnder("hystrix"))) {
        notes.add(
            "The document for "
                + Notes.quote(condition.value)
                + " ("
                + condition.place
                + ") was left out; "
                + (isPlatform(condition)
                    ? "it depends on the cloud platform."
                    : "choose it with --profile."));
      }
    }
    for (String profile : asked) {
      if (!mentioned.contains(profile)) {
        notes.add("No document or file belongs to the profile " + Notes.quote(profile) + ".");
      }
    }
    Property imported = configuration.find("spring.config.import");
    if (imported != null) {
      notes.add(imported + " was not followed; name those files on the command line too.");
    }
  }

  private List<List<Property>> read(Path file) throws ImportException {
    fileNames.add(String.valueOf(file.getFileName()));
    return SourceFile.read(file);
  }

  private void activate(List<List<Property>> documents, List<String> asked) throws ImportException {
    Configuration always = new Configuration(notes);
    for (List<Property> document : documents) {
      if (condition(document) == null) {
        always.add(document);
      }
    }
    List<String> chosen = new ArrayList<>(always.items("spring.profiles.include"));
    chosen.addAll(asked.isEmpty() ? always.items("spring.profiles.active") : asked);
    if (chosen.isEmpty()) {
      chosen.addAll(always.items("spring.profiles.default"));
    }
    activate(chosen.isEmpty() ? Collections.singletonList("default") : chosen, always);
  }

  private void activate(List<String> profiles, Configuration always) throws ImportException {
    for (String profile : profiles) {
      if (active.size() > MOST) {
        throw new ImportException(fileNames.get(0), "more than " + MOST + " profiles are active");
      }
      if (active.add(profile)) {
        activate(always.items("spring.profiles.group." + profile), always);
      }
    }
  }

  /** The files such as application-prod.yml beside the given ones. */
  private static Set<Path> filesOf(String profile, List<Path> files) {
    Set<Path> found = new LinkedHashSet<>();
    // A profile's name comes from the file, and must not lead out of its folder.
    if (profile.matches("[\\w.-]{1,100}")) {
      for (Path file : files) {
        String stem = String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*$", "");
        for (String extension : EXTENSIONS) {
          found.add(file.resolveSibling(stem + "-" + profile + extension));
        }
      }
    }
    found.removeIf(file -> !Files.isRegularFile(file));
    return found;
  }

  private static @Nullable Property condition(List<Property> document) {
    Property condition = null;
    for (Property property : document) {
      String key = Spelling.normal(property.key);
      if (isPlatform(property)) {
        return property;
      }
      if (!property.value.isEmpty()
          && (key.equals("spring.config.activate.onprofile") || key.equals("spring.profiles"))) {
        condition = property;
      }
    }
    return condition;
  }

  private static boolean isPlatform(Property property) {
    return Spelling.normal(property.key).equals("spring.config.activate.oncloudplatform");
  }
}
