package dev.icepilot.core.message;

import dev.icepilot.core.layout.Layout;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recommendation in another platform's terms.
 *
 * @param layout the layout that the statements build; null when today's is to be kept
 * @param statements SQL without its semicolons, or for Hudi lines of configuration
 */
public record Export(
    String table,
    String platform,
    @Nullable Layout layout,
    List<String> notes,
    List<String> statements)
    implements Message {
  /**
   * Runnable as it stands: all but the statements are comments, which no line break in a name can
   * end.
   */
  public List<String> script() {
    boolean sql = !platform.equals("hudi");
    return Stream.concat(
            Stream.concat(
                    Stream.of(table + (layout == null ? "" : ": " + layout.describe())),
                    notes.stream())
                .map(note -> (sql ? "-- " : "# ") + note.replaceAll("\\R|\\p{Cc}|\\\\$", " ")),
            statements.stream().map(statement -> statement + (sql ? ";" : "")))
        .toList();
  }

  @Override
  public MessageType type() {
    return MessageType.EXPORT;
  }
}
