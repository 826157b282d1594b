package dev.icepilot.core.reads;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Locale;

/** Writes a condition for a person to recognise, with a question mark for each constant. */
final class TermText {
  private static final int MAX_LENGTH = 200;

  private TermText() {}

  static String of(Term term) {
    return Ascii.truncate(text(term), MAX_LENGTH, "...");
  }

  private static String text(Term term) {
    if (term instanceof Term.Ref ref) {
      return ref.table().schema().findColumnName(ref.field().fieldId());
    }
    if (!(term instanceof Term.Call call) || call.columns().isEmpty()) {
      return "?";
    }
    List<String> args = call.args().stream().map(TermText::text).toList();
    String name = call.name();
    String keyword = name.toUpperCase(Locale.ROOT);
    if (name.startsWith(Folder.CAST)) {
      return "CAST(" + args.get(0) + " AS " + name.substring(Folder.CAST.length()) + ")";
    }
    return switch (name) {
      case "in", "not in" -> args.get(0) + " " + keyword + " (...)";
      case "is null", "is not null" -> args.get(0) + " " + keyword;
      case "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=",
          "+",
          "-",
          "*",
          "/",
          "%",
          "&",
          "|",
          "^",
          "like",
          "not like" ->
          call.args().get(args.size() - 1) instanceof Term.Known known
                  && known.value() instanceof Constant.Truth truth
              ? (truth.value() ? "" : "NOT ") + args.get(0)
              : String.join(" " + keyword + " ", args);
      default -> name + "(" + String.join(", ", args) + ")";
    };
  }
}
