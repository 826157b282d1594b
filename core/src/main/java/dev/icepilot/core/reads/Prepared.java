package dev.icepilot.core.reads;

import java.util.ArrayList;
import java.util.List;

/** Puts the values of a prepared statement in the places of its question marks. */
public final class Prepared {
  private Prepared() {}

  /** An EXECUTE of a named statement, as one that carries the statement's text. */
  public static String immediate(String statement, String execute) {
    Tokens tokens = Tokens.of(execute);
    return "EXECUTE IMMEDIATE '"
        + statement.replace("'", "''")
        + "' "
        + tokens.join(tokens.find(0, at -> tokens.has(at, "using")), tokens.size());
  }

  /** The statement of an EXECUTE IMMEDIATE, with its values; any other as it is. */
  public static String inlined(String sql) {
    Lexer lexer = new Lexer(sql, false);
    lexer.nextCode();
    if (!lexer.is("execute")
        || lexer.nextCode() != Lexer.Kind.WORD
        || !lexer.is("immediate")
        || lexer.nextCode() != Lexer.Kind.STRING) {
      return sql;
    }
    String statement = lexer.unquoted();
    Tokens tokens = Tokens.of(sql.substring(lexer.end()));
    List<String> values = new ArrayList<>();
    for (int from = 1; from < tokens.size(); ) {
      int to = tokens.find(from, at -> tokens.has(at, ","));
      values.add(to - from == 1 ? tokens.get(from) : "(" + tokens.join(from, to) + ")");
      from = to + 1;
    }
    return filled(statement, values);
  }

  /** A question mark without a value stays, and says nothing. */
  public static String filled(String statement, List<String> values) {
    StringBuilder text = new StringBuilder();
    Lexer lexer = new Lexer(statement, false);
    int copied = 0;
    for (int used = 0; used < values.size() && lexer.next() != Lexer.Kind.END; ) {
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
