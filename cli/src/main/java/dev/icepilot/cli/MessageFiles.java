package dev.icepilot.cli;

import dev.icepilot.core.InputException;
import dev.icepilot.core.logs.LogText;
import dev.icepilot.core.message.MessageJson;
import dev.icepilot.core.message.Recommendation;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads the recommendations that {@code advise --json} or {@code replay --json} printed. */
final class MessageFiles {
  private MessageFiles() {}

  /**
   * The last recommendation for each table. The whole input is checked before any is returned.
   *
   * @param file a path, or "-" for standard input
   */
  static Collection<Recommendation> recommendations(String file) throws IOException {
    boolean piped = file.equals("-");
    String name = piped ? "standard input" : file;
    Map<String, Recommendation> latest = new LinkedHashMap<>();
    try (BufferedReader text =
        piped ? TextFiles.decode(System.in) : TextFiles.open(Path.of(file), "the path")) {
      LogText.splitJson(
          name,
          text.lines().iterator(),
          record -> {
            try {
              if (MessageJson.readChecked(record.json()) instanceof Recommendation advice) {
                latest.put(advice.table(), advice);
              }
            } catch (InputException e) {
              throw new InputException(
                  record.origin()
                      + ": "
                      + e.getMessage()
                      + "; give it the output of \"icepilot advise --json\"",
                  e);
            }
          });
    }
    if (latest.isEmpty()) {
      throw new InputException(
          "there is no recommendation in "
              + name
              + "; give it the output of \"icepilot advise --json\"");
    }
    return latest.values();
  }
}
