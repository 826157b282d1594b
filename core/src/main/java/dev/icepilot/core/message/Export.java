package dev.icepilot.core.message;

import dev.icepilot.core.layout.Layout;
import java.util.List;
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
  @Override
  public MessageType type() {
    return MessageType.EXPORT;
  }
}
