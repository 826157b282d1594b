package dev.icepilot.cli.files;

import com.google.common.collect.Iterables;
import dev.icepilot.api.InputException;
import dev.icepilot.api.TextDecoder;
import dev.icepilot.api.layout.Layout;
import dev.icepilot.api.message.Message;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.Recommendation;
import dev.icepilot.api.message.VerificationResult;
import dev.icepilot.logs.format.JsonRecordSplitter;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the messages that commands printed with {@code --json}. "-" is standard input. */
public final class MessageFileReader {
  private static final String FIX = "; give it the output of \"icepilot advise --json\"";

  private MessageFileReader() {}

  /** The last recommendation for each table. The whole input is checked before any is returned. */
  public static Collection<Recommendation> recommendations(String file) throws IOException {
    Map<String, Recommendation> latest = new LinkedHashMap<>();
    Iterables.filter(read(file), Recommendation.class)
        .forEach(advice -> latest.put(advice.table(), advice));
    if (latest.isEmpty()) {
      throw new InputException("there is no recommendation in " + name(file) + FIX);
    }
    return latest.values();
  }

  /**
   * Returns the share of rows that each verified layout read, by table. A verification names
   * layouts only by id, so the files must hold their recommendations too.
   */
  public static Map<String, Map<Layout, Double>> measurements(List<String> files)
      throws IOException {
    List<Message> messages = new ArrayList<>();
    for (String file : files) {
      messages.addAll(read(file));
    }
    Map<List<String>, Layout> layouts = new HashMap<>();
    for (Recommendation advice : Iterables.filter(messages, Recommendation.class)) {
      for (Recommendation.Alternative entry : advice.proposals()) {
        layouts.put(List.of(advice.table(), entry.layout().id()), entry.layout());
      }
    }
    Map<String, Map<Layout, Double>> measured = new HashMap<>();
    for (VerificationResult found : Iterables.filter(messages, VerificationResult.class)) {
      for (VerificationResult.Trial trial : found.layouts()) {
        Layout layout = layouts.get(List.of(found.table(), trial.layoutId()));
        if (layout == null) {
          throw new InputException(
              "the verified layout %s is in no recommendation; add the advice as another --measured"
                  .formatted(trial.layoutId()));
        }
        if (layout.holdsRanks()) {
          throw new InputException(
              "the layout %s has ranks in the place of its values, as the job publishes it; verify the output of \"icepilot advise --json\" instead"
                  .formatted(trial.layoutId()));
        }
        measured
            .computeIfAbsent(found.table(), unused -> new LinkedHashMap<>())
            .put(layout, trial.measuredRowsShare());
      }
    }
    if (measured.isEmpty() && !files.isEmpty()) {
      throw new InputException(
          "--measured has no verification; add the output of \"icepilot verify --json\"");
    }
    return measured;
  }

  private static List<Message> read(String file) throws IOException {
    List<Message> messages = new ArrayList<>();
    try (Reader text =
        file.equals("-")
            ? TextDecoder.open(System.in)
            : TextFiles.open(Path.of(file), "the path")) {
      JsonRecordSplitter.splitValues(
          name(file),
          text,
          record -> {
            TextDecoder.check(record.origin(), record.json());
            try {
              messages.add(MessageJson.readChecked(record.json()));
            } catch (InputException e) {
              throw new InputException(record.origin() + ": " + e.getMessage() + FIX, e);
            }
          });
    }
    return messages;
  }

  private static String name(String file) {
    return file.equals("-") ? "standard input" : file;
  }
}
