package judge;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a file of SQL statements. */
final class Script {
  /** A comment, a quoted string or name, or any other single character. */
  private static final Pattern SQL_TOKEN =
      Pattern.compile(
          "--[^\\n]*|/\\*.*?\\*/|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*`|.",
          Pattern.DOTALL);

  private Script() {}

  static List<String> statements(String file) throws Exception {
    List<String> tokens = new ArrayList<>();
    for (Matcher token = SQL_TOKEN.matcher(Files.readString(Path.of(file))); token.find(); ) {
      if (!token.group().startsWith("--")) {
        tokens.add(token.group());
      }
    }
    String separator = tokens.contains(";") ? ";" : "\n";
    tokens.add(separator);
    List<String> statements = new ArrayList<>();
    StringBuilder current = new StringBuilder();
    for (String token : tokens) {
      if (!token.equals(separator)) {
        current.append(token);
        continue;
      }
      if (!current.toString().isBlank()) {
        statements.add(current.toString().strip());
      }
      current.setLength(0);
    }
    return statements;
  }
}
