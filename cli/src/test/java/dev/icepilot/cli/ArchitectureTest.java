package dev.icepilot.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.icepilot.job.JobMain;
import dev.icepilot.udfs.sql.LayoutDdl;
import dev.icepilot.udfs.sql.LayoutWords;
import dev.icepilot.udfs.sql.Scans;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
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

  /** Lines may be added to the list, and never changed. */
  @Test
  void thePublicApiKeepsItsSignatures() {
    assertThat(
            Stream.of(JobMain.class, Scans.class, LayoutWords.class, LayoutDdl.class)
                .flatMap(
                    type ->
                        Stream.concat(
                            Arrays.stream(type.getConstructors()),
                            Arrays.stream(type.getMethods())
                                .filter(method -> method.getName().matches("main|eval"))))
                .map(
                    member ->
                        member
                            .toString()
                            .replaceAll("public |static |java\\.lang\\.| throws .*", "")))
        .contains(
            "void dev.icepilot.job.JobMain.main(String[])",
            "dev.icepilot.udfs.sql.Scans()",
            "void dev.icepilot.udfs.sql.Scans.eval(String)",
            "void dev.icepilot.udfs.sql.Scans.eval(String,String)",
            "dev.icepilot.udfs.sql.LayoutWords()",
            "String dev.icepilot.udfs.sql.LayoutWords.eval(String)",
            "dev.icepilot.udfs.sql.LayoutDdl()",
            "String dev.icepilot.udfs.sql.LayoutDdl.eval(String,String)",
            "String dev.icepilot.udfs.sql.LayoutDdl.eval(String,String,String)");
  }
}
