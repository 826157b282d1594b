package dev.icepilot.logs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.icepilot.api.InputException;
import dev.icepilot.api.scan.SpecDependentQuery;
import dev.icepilot.logs.entry.LogEntry;
import dev.icepilot.logs.entry.LogJsonParser;
import dev.icepilot.logs.parser.StatementParser;
import dev.icepilot.logs.plan.QueryTableResolver;
import dev.icepilot.logs.plan.UnknownTable;
import dev.icepilot.logs.syntax.ParameterInliner;
import dev.icepilot.logs.syntax.SqlLexer;
import dev.icepilot.logs.syntax.SqlTokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the writes whose effect depends on their table's partition spec. It goes by a statement's
 * first words, so one whose query cannot be read still counts.
 */
final class SpecDependentWriteFinder {
  private static final Pattern PLANNED_TABLE =
      Pattern.compile("IcebergWrite\\(table=(.+?), format=");
  private static final Pattern UPSERT_HINT =
      Pattern.compile("(?i)'(?:write\\.)?upsert[-.]enabled'\\s*=\\s*'true'");
  private static final Set<String> MAY_WRITE =
      Set.of("insert", "upsert", "with", "from", "execute", "begin");
  private static final Set<String> USE_WORDS = Set.of("database", "schema", "namespace");
  private static final Pattern FURTHER_STATEMENT = Pattern.compile(";\\s*\\S");

  /**
   * @param name empty if an expression gives it
   */
  private record Write(SpecDependentQuery.Kind kind, List<String> name, String namespace) {
    Optional<QueryTableResolver.CatalogTable> table(QueryTableResolver tables) {
      if (name.isEmpty()) {
        throw new InputException(
            "an expression names the table that is written to; log the statement with the name, or with its plan");
      }
      return name.contains("") ? Optional.empty() : tables.findWritten(name, namespace);
    }
  }

  private SpecDependentWriteFinder() {}

  static QueryAnalyzer.Writes in(LogEntry.Query query, Supplier<QueryTableResolver> tables) {
    List<SpecDependentQuery> uses = new ArrayList<>();
    List<UnknownTable> problems = new ArrayList<>();
    LogEntry.Plan plan = query.context().plan();
    if (plan != null
        && plan.kind() == LogEntry.Plan.Kind.SPARK
        && plan.json().contains("Overwrite")) {
      inSparkPlan(LogJsonParser.tree(plan.json()), tables.get(), uses);
    }
    boolean planNamesTarget = !uses.isEmpty();
    SqlLexer lexer = new SqlLexer(query.sql());
    lexer.nextCode();
    if (query.sql().length() <= StatementParser.MAX_LENGTH
        && (MAY_WRITE.stream().anyMatch(lexer::is)
            || FURTHER_STATEMENT.matcher(query.sql()).find())) {
      for (Write write : inSql(ParameterInliner.inlined(query.sql()), query.namespace())) {
        try {
          write.table(tables.get()).ifPresent(table -> add(table, write.kind, uses));
        } catch (InputException e) {
          problems.add(
              new UnknownTable(String.join(".", write.name), UnknownTable.Cause.NO_NAMESPACE, e));
        }
      }
    }
    return new QueryAnalyzer.Writes(uses, planNamesTarget ? List.of() : problems);
  }

  private static void inSparkPlan(
      JsonNode node, QueryTableResolver tables, List<SpecDependentQuery> uses) {
    if (node.path("nodeName").asText().startsWith("Overwrite")) {
      Matcher name = PLANNED_TABLE.matcher(node.path("simpleString").asText());
      if (name.find()) {
        tables
            .findInPlan(name.group(1))
            .ifPresent(table -> add(table, SpecDependentQuery.Kind.OVERWRITE, uses));
      }
    }
    node.path("children").forEach(child -> inSparkPlan(child, tables, uses));
  }

  /** Hive's form with FROM first, and Flink's statement sets, have several writes. */
  private static List<Write> inSql(String sql, String firstNamespace) {
    SqlTokens tokens = SqlTokens.of(sql);
    List<Write> writes = new ArrayList<>();
    String namespace = firstNamespace;
    boolean mayWrite = false;
    for (int at = 0; at < tokens.size(); at = tokens.after(at)) {
      if (at == 0 || tokens.has(at - 1, ";")) {
        mayWrite = MAY_WRITE.contains(tokens.lower(at));
        if (tokens.has(at, "use") && !tokens.has(at + 1, "catalog")) {
          int first = USE_WORDS.contains(tokens.lower(at + 1)) ? at + 2 : at + 1;
          namespace = String.join(".", dottedName(tokens, tokens.has(first, ";") ? at + 1 : first));
        }
      }
      boolean overwrite = tokens.has(at, "insert", "overwrite");
      boolean upsert = tokens.has(at, "upsert", "into");
      if (!mayWrite || (!overwrite && !upsert && !tokens.has(at, "insert", "into"))) {
        continue;
      }
      int next = at + 2;
      while (tokens.has(next, "into") || tokens.has(next, "table")) {
        next++;
      }
      if (tokens.has(next, "local", "directory")
          || (tokens.has(next, "directory")
              && (tokens.isLiteral(next + 1) || tokens.has(next + 1, "using")))) {
        continue;
      }
      List<String> name;
      if (tokens.has(next, "identifier", "(")) {
        boolean literal = tokens.has(next + 3, ")") && tokens.get(next + 2).matches("(?s)['\"].*");
        name =
            literal
                ? dottedName(SqlTokens.of(unquoted(tokens.get(next + 2))), 0)
                : new ArrayList<>();
        next = tokens.after(next + 1);
      } else {
        name = dottedName(tokens, next);
        next += 2 * name.size() - 1;
      }
      // Spark writes to a branch through a further part of the name.
      if (name.size() > 2 && name.get(name.size() - 1).startsWith("branch_")) {
        name.remove(name.size() - 1);
      }
      SpecDependentQuery.Kind kind;
      if (overwrite || tokens.has(next, "replace", "where")) {
        kind = SpecDependentQuery.Kind.OVERWRITE;
      } else if (upsert || UPSERT_HINT.matcher(sql).find()) {
        kind = SpecDependentQuery.Kind.UPSERT;
      } else if (tokens.has(next, "partition", "(")) {
        kind = SpecDependentQuery.Kind.NAMED_PARTITION;
      } else {
        continue;
      }
      writes.add(new Write(kind, name, namespace));
    }
    return writes;
  }

  private static List<String> dottedName(SqlTokens tokens, int from) {
    List<String> name = new ArrayList<>(List.of(unquoted(tokens.get(from))));
    for (int at = from + 1; tokens.has(at, "."); at += 2) {
      name.add(unquoted(tokens.get(at + 1)));
    }
    return name;
  }

  private static void add(
      QueryTableResolver.CatalogTable table,
      SpecDependentQuery.Kind kind,
      List<SpecDependentQuery> uses) {
    if (table.advised()) {
      uses.add(SpecDependentQuery.of(table.found().table(), kind, "", ""));
    }
  }

  private static String unquoted(String token) {
    SqlLexer lexer = new SqlLexer(token);
    lexer.nextCode();
    return token.isEmpty() ? token : lexer.unquoted();
  }
}
