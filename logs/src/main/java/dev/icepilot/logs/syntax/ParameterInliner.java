package dev.icepilot.logs.syntax;

import java.util.ArrayList;
import java.util.List;

/** Puts the values of a prepared statement in the places of its question marks. */
public final class ParameterInliner {
  private ParameterInliner() {}

  /** An EXECUTE of a named statement, as one that carries the statement's text. */
  public static String immediate(String statement, String execute) {
    SqlTokens tokens = SqlTokens.of(execute);
    return "EXECUTE IMMEDIATE '"
        + statement.replace("'", "''")
        + "' "
        + tokens.join(tokens.findAny(0, "using"), tokens.size());
  }

  /** The statement of an EXECUTE IMMEDIATE, with its values; any other as it is. */
  public static String inlined(String sql) {
    SqlLexer lexer = new SqlLexer(sql);
    lexer.nextCode();
    if (!lexer.is("execute")
        || lexer.nextCode() != SqlLexer.Kind.WORD
        || !lexer.is("immediate")
        || lexer.nextCode() != SqlLexer.Kind.STRING) {
      return sql;
    }
    String statement = lexer.unquoted();
    SqlTokens tokens = SqlTokens.of(sql.substring(lexer.end()));
    List<String> values = new ArrayList<>();
    for (int from = 1; from < tokens.size(); ) {
      int to = tokens.findAny(from, ",");
      values.add(to - from == 1 ? tokens.get(from) : "(" + tokens.join(from, to) + ")");
      from = to + 1;
    }
    return filled(statement, values);
  }

  /** A question mark without a value stays, and says nothing. */
  public static String filled(String statement, List<String> values) {
    StringBuilder text = new StringBuilder();
    SqlLexer lexer = new SqlLexer(statement);
    int copied = 0;
    for (int used = 0; used < values.size() && lexer.next() != SqlLexer.Kind.END; ) {
      if (lexer.is("?")) {
        text.append(statement, copied, lexer.start())
            .append(' ')
            .append(values.get(used++))
            .append(' ');
        copied = lexer.end();
      }
    }
    return text.append(statement, copied, statement.length()).toString();
  }
}
