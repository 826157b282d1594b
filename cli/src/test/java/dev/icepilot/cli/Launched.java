package dev.icepilot.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** A command in a process of its own, which a test can signal. */
final class Launched implements AutoCloseable {
  private final Process process;
  private final Path out;
  private final Path err;

  Launched(Path folder, Object... args) throws IOException {
    this(folder, Main.class, entry -> true, args);
  }

  /** Runs another program, with part of the class path. */
  Launched(Path folder, Class<?> main, Predicate<String> classPath, Object... args)
      throws IOException {
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Path.of(System.getProperty("root.dir"), "config", "jvm.options"),
                "@" + Path.of(System.getProperty("root.dir"), "testing", "jvm.options"),
                "-Xmx3g",
                "-Djava.io.tmpdir=" + Files.createTempDirectory(folder, "tmp"),
                "-cp",
                Splitter.on(File.pathSeparator)
                    .splitToStream(System.getProperty("java.class.path"))
                    .filter(classPath)
                    .collect(joining(File.pathSeparator)),
                main.getName()));
    Arrays.stream(args).forEach(arg -> command.add(arg.toString()));
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
  }

  Process process() {
    return process;
  }

  String out() throws IOException {
    return Files.readString(out);
  }

  String err() throws IOException {
    return Files.readString(err);
  }

  void awaitText(String text) throws IOException {
    await()
        .atMost(Duration.ofMinutes(8))
        .until(() -> (out() + err()).contains(text) || !process.isAlive());
    assertThat(out() + err()).contains(text);
  }

  /** Kills the process, with no chance to clean up. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
