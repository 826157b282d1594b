package dev.icepilot.core.reads;

import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Finds the query in a statement. Dialects differ most in how they write, and that does not matter
 * here: a write is put as a SELECT that reads the same.
 */
final class Statements {
  private static final Set<String> READ_NOTHING =
      Set.of(
          "add",
          "alter",
          "analyze",
          "begin",
          "call",
          "clear",
          "comment",
          "commit",
          "deallocate",
          "deny",
          "desc",
          "describe",
          "drop",
          "grant",
          "msck",
          "optimize",
          "prepare",
          "refresh",
          "reset",
          "revoke",
          "rollback",
          "set",
          "show",
          "start",
          "truncate",
          "uncache",
          "use",
          "vacuum");
  private static final Set<String> QUERY_STARTS = Set.of("select", "with", "values", "table");

  private Statements() {}

  /** Empty for a statement that reads no rows. One that is not known is left to the parser. */
  static Optional<String> queryOf(Tokens tokens) {
    return queryOf(
        tokens, tokens.has(0, "explain", "analyze") ? (tokens.has(2, "verbose") ? 3 : 2) : 0);
  }

  private static Optional<String> queryOf(Tokens tokens, int from) {
    String verb = tokens.lower(from);
    if (verb.isEmpty() || verb.equals("explain") || READ_NOTHING.contains(verb)) {
      return Optional.empty();
    }
    return switch (verb) {
      case "insert" -> trailingQuery(tokens, from + 3);
      case "create", "replace", "cache" -> {
        int as = tokens.find(from, at -> tokens.has(at, "as"));
        yield tokens.find(from, at -> tokens.has(at, "table")) < as
            ? trailingQuery(tokens, as + 1)
            : Optional.empty();
      }
      case "delete" -> Optional.of("SELECT NULL " + tokens.join(from + 1, tokens.size()));
      case "update" -> Optional.of(update(tokens, from));
      case "merge" -> Optional.of(merge(tokens, from));
      case "with" -> {
        // Spark puts WITH before the write.
        int write =
            tokens.find(
                from,
                at ->
                    tokens.has(at, "insert", "into")
                        || tokens.has(at, "insert", "overwrite")
                        || tokens.has(at, "merge", "into"));
        yield Optional.of(tokens.join(from, write) + " " + queryOf(tokens, write).orElse(""));
      }
      default -> Optional.of(tokens.join(from, tokens.size()));
    };
  }

  private static Optional<String> trailingQuery(Tokens tokens, int from) {
    int start =
        tokens.find(
            from,
            at ->
                QUERY_STARTS.contains(tokens.lower(at))
                    || (tokens.has(at, "(")
                        && (QUERY_STARTS.contains(tokens.lower(at + 1))
                            || tokens.has(at + 1, "("))));
    int end = tokens.size();
    return start == end || tokens.has(end - 3, "with", "no", "data")
        ? Optional.empty()
        : Optional.of(tokens.join(start, tokens.has(end - 2, "with", "data") ? end - 2 : end));
  }

  private static String update(Tokens tokens, int from) {
    int set = tokens.find(from, at -> tokens.has(at, "set"));
    int where = tokens.find(set, at -> tokens.has(at, "where"));
    return "SELECT *, "
        + tokens.join(set + 1, where)
        + " FROM "
        + tokens.join(from + 1, set)
        + " "
        + tokens.join(where, tokens.size());
  }

  /** Rows of either side that find no match are needed only if a clause is about them. */
  private static String merge(Tokens tokens, int from) {
    int using = tokens.find(from, at -> tokens.has(at, "using"));
    int clauses =
        tokens.find(
            using,
            at -> tokens.has(at, "when", "matched") || tokens.has(at, "when", "not", "matched"));
    IntPredicate unmatched = at -> tokens.has(at, "when", "not", "matched");
    boolean target =
        tokens.find(clauses, unmatched.and(at -> tokens.has(at + 3, "by", "source")))
            < tokens.size();
    boolean source =
        tokens.find(clauses, unmatched.and(at -> !tokens.has(at + 3, "by", "source")))
            < tokens.size();
    return "SELECT * FROM "
        + tokens.join(tokens.find(from, at -> tokens.has(at, "into")) + 1, using)
        + (target ? (source ? " FULL" : " LEFT") : source ? " RIGHT" : "")
        + " JOIN "
        + tokens.join(using + 1, clauses);
  }
}
