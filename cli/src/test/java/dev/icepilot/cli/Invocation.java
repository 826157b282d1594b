package dev.icepilot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.icepilot.sandbox.LocalCatalog;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A command, run in this process. */
record Invocation(int status, String out, String err) {
  static Invocation of(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.execute(
            Arrays.stream(args).map(Object::toString).toArray(String[]::new),
            new PrintWriter(out, true),
            new PrintWriter(err, true));
    return new Invocation(status, out.toString(), err.toString());
  }

  /** Runs a command on a catalog's tables. */
  static Invocation on(LocalCatalog catalog, String command, String... args) {
    Stream<String> options = catalog.options().entrySet().stream().map(option -> "-D" + option);
    return of(Streams.concat(Stream.of(command), options, Arrays.stream(args)).toArray());
  }

  /** The output of a command that succeeded, each line checked against its schema. */
  List<JsonNode> messages() {
    assertThat(status).as(err).isZero();
    return out.lines().map(Schemas::checked).toList();
  }
}
