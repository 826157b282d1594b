package dev.icepilot.logs.parser;

import dev.icepilot.api.InputException;
import dev.icepilot.logs.syntax.SqlTokens;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Finds the part of a statement that reads rows. Engines differ most in how they manage tables and
 * where they put results, and none of that has to be parsed.
 */
final class QueryLocator {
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
          "get",
          "grant",
          "list",
          "load",
          "ls",
          "msck",
          "optimize",
          "prepare",
          "put",
          "refresh",
          "remove",
          "reorg",
          "repair",
          "restore",
          "reset",
          "revoke",
          "rollback",
          "show",
          "start",
          "truncate",
          "uncache",
          "undrop",
          "unset",
          "use",
          "vacuum");
  private static final Set<String> QUERY_STARTS = Set.of("select", "with", "values", "table");

  private static final Set<String> BEFORE_A_BRANCH =
      Set.of("union", "intersect", "except", "minus", "all", "distinct");

  /**
   * The tokens from one place up to another.
   *
   * @param written whether the statement writes what they return
   */
  record Span(int from, int to, boolean written) {}

  private QueryLocator() {}

  /**
   * What to give a parser, the best first. There is nothing for a statement that reads no rows.
   *
   * @throws InputException if a further statement would go unread
   */
  static List<Span> spans(SqlTokens tokens) {
    int from = 0;
    if (tokens.has(0, "explain", "analyze")) {
      from = tokens.has(2, "verbose") ? 3 : 2;
    } else if (tokens.has(0, "with", "session") && !startsCte(tokens, 0)) {
      // Trino has had this since a release whose grammar needs a later Java.
      from = queryStart(tokens, 2);
    } else if (tokens.has(0, "using", "external")) {
      from = queryStart(tokens, 2);
    }
    List<Span> spans = spans(tokens, from);
    if (spans.isEmpty() && hasFurtherQuery(tokens)) {
      throw new InputException(
          "the SQL holds more than one statement; end each with a semicolon in a script, or give each its own event");
    }
    return spans;
  }

  private static List<Span> spans(SqlTokens tokens, int from) {
    String verb = tokens.lower(from);
    if (verb.isEmpty() || verb.equals("explain") || READ_NOTHING.contains(verb)) {
      return List.of();
    }
    Span whole = new Span(from, tokens.size(), false);
    return switch (verb) {
      case "insert", "upsert" -> {
        int first = tokens.findAny(from + 3, "from", "select");
        // Where FROM comes first, the SELECT alone would read nothing.
        yield tokens.has(first, "from") && !tokens.has(first - 1, "distinct")
            ? List.of(whole)
            : Stream.concat(Stream.of(whole), trailingQuery(tokens, from + 3).stream()).toList();
      }
      case "create", "replace", "cache" -> create(tokens, from);
      case "export" -> trailingQuery(tokens, tokens.findAny(from, "as"));
      case "set", "declare" -> {
        int bracket =
            tokens.find(from, at -> tokens.has(at, "(", "select") || tokens.has(at, "(", "with"));
        yield bracket < tokens.size() && tokens.findAny(from, ";") == tokens.size()
            ? List.of(new Span(bracket, tokens.after(bracket), false))
            : List.of();
      }
      case "unload", "copy" -> unloaded(tokens, from);
      default -> List.of(whole);
    };
  }

  /** Snowflake's COPY reads a table only when it writes to a stage or a URL. */
  private static List<Span> unloaded(SqlTokens tokens, int from) {
    int bracket = queryStart(tokens, from + 1);
    if (tokens.has(bracket, "(") && !tokens.join(bracket, tokens.after(bracket)).contains("@")) {
      return List.of(new Span(bracket, tokens.after(bracket), true));
    }
    int source = tokens.findAny(from, "from");
    int end = source + 2;
    while (tokens.has(end, ".")) {
      end += 2;
    }
    return (tokens.get(from + 2).startsWith("@") || tokens.isLiteral(from + 2))
            && end <= tokens.size()
        ? List.of(new Span(source, end, true))
        : List.of();
  }

  /** In Spark, the AS before the query may be left out. */
  private static List<Span> create(SqlTokens tokens, int from) {
    int table = tokens.findAny(from, "table");
    int as = tokens.findAny(from, "as");
    if (table >= as || tokens.has(table - 1, "returns")) {
      return List.of();
    }
    int bare =
        tokens.find(
            table + 2,
            at ->
                tokens.has(at, "select")
                    || tokens.has(at, "(", "select")
                    || tokens.has(at, "(", "with")
                    || startsCte(tokens, at));
    return trailingQuery(tokens, Math.min(bare, as + 1));
  }

  private static List<Span> trailingQuery(SqlTokens tokens, int from) {
    int start = tokens.has(from, "from") ? from : queryStart(tokens, from);
    int end = tokens.size();
    return start == end || tokens.has(end - 3, "with", "no", "data")
        ? List.of()
        : List.of(new Span(start, tokens.has(end - 2, "with", "data") ? end - 2 : end, true));
  }

  private static int queryStart(SqlTokens tokens, int from) {
    return tokens.find(
        from,
        at ->
            QUERY_STARTS.contains(tokens.lower(at))
                || (tokens.has(at, "(")
                    && (QUERY_STARTS.contains(tokens.lower(at + 1)) || tokens.has(at + 1, "("))));
  }

  private static boolean hasFurtherQuery(SqlTokens tokens) {
    IntPredicate starts =
        at ->
            (tokens.has(at, "select") && !BEFORE_A_BRANCH.contains(tokens.lower(at - 1)))
                || tokens.has(at, "merge", "into")
                || tokens.has(at, "delete", "from")
                || (tokens.has(at - 1, ";") && (tokens.has(at, "update") || tokens.has(at, "(")));
    int first = tokens.find(1, starts);
    boolean mentioned = onlyMentions(tokens, first) && first < tokens.findAny(0, ";");
    return (mentioned ? tokens.find(first + 1, starts) : first) < tokens.size();
  }

  /** Whether the statement only mentions the query at a place, as EXPLAIN does. */
  private static boolean onlyMentions(SqlTokens tokens, int place) {
    return switch (tokens.lower(0)) {
      case "explain", "prepare" -> true;
      case "desc", "describe" -> place == 1 || tokens.has(1, "query") || tokens.has(1, "with");
      case "grant", "revoke", "deny" -> place < tokens.findAny(0, "on");
      case "create", "replace", "alter" -> tokens.findAny(0, "as", "return") < place;
      default -> false;
    };
  }

  /** WITH also starts a table's properties. */
  private static boolean startsCte(SqlTokens tokens, int at) {
    return tokens.has(at, "with")
        && !tokens.has(at + 1, "(")
        && !tokens.has(at + 1, "serdeproperties")
        && (tokens.has(at + 1, "recursive")
            || tokens.has(tokens.has(at + 2, "(") ? tokens.after(at + 2) : at + 2, "as", "("));
  }
}
