package dev.icepilot.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.icepilot");

  @Test
  void dependenciesRunDownward() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String module :
        List.of("cli", "job", "udfs", "training", "scoring", "lake", "sandbox", "core")) {
      layers = layers.layer(module).definedBy("dev.icepilot." + module + "..");
    }
    layers
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("job")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("udfs")
        .mayOnlyBeAccessedByLayers("job", "cli")
        .whereLayer("training")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("sandbox")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("scoring")
        .mayOnlyAccessLayers("core")
        .whereLayer("lake")
        .mayOnlyAccessLayers("core")
        .whereLayer("core")
        .mayNotAccessAnyLayer()
        .check(CLASSES);
  }

  @Test
  void onlyTheUpperModulesKnowFlinkAndKafka() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.icepilot.core..",
            "dev.icepilot.lake..",
            "dev.icepilot.scoring..",
            "dev.icepilot.training..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.flink..", "org.apache.iceberg.flink..", "org.apache.kafka..")
        .check(CLASSES);
  }

  @Test
  void coreDoesNoIo() {
    noClasses()
        .that()
        .resideInAPackage("dev.icepilot.core..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.nio.file..",
            "java.net..",
            "org.apache.hadoop..",
            "org.apache.iceberg.io..",
            "org.apache.iceberg.shaded..")
        .check(CLASSES);
  }
}
