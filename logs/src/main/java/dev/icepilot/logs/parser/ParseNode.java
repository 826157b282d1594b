package dev.icepilot.logs.parser;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;

/**
 * A node of an ANTLR parse tree. The grammars of Trino, Presto and Spark have one ancestor and name
 * most things alike, but each has classes of its own, so nodes are told apart by those names.
 *
 * @param sql the text that was parsed
 */
record ParseNode(ParserRuleContext context, String sql) {
  private record Names(String rule, String alternative) {}

  private static final ClassValue<Names> NAMES =
      new ClassValue<>() {
        @Override
        protected Names computeValue(Class<?> type) {
          Class<?> rule =
              type.getSuperclass() == ParserRuleContext.class ? type : type.getSuperclass();
          return new Names(name(requireNonNull(rule)), name(type));
        }

        private String name(Class<?> type) {
          return type.getSimpleName().replaceFirst("Context$", "");
        }
      };

  /** The label of the alternative that matched, or else the name of the rule. */
  String kind() {
    return NAMES.get(context.getClass()).alternative;
  }

  String rule() {
    return NAMES.get(context.getClass()).rule;
  }

  /** Those that are rules, and not tokens. */
  List<ParseNode> children() {
    List<ParseNode> children = new ArrayList<>(context.getChildCount());
    for (int i = 0; i < context.getChildCount(); i++) {
      if (context.getChild(i) instanceof ParserRuleContext child) {
        children.add(new ParseNode(child, sql));
      }
    }
    return children;
  }

  List<ParseNode> children(String rule) {
    List<ParseNode> children = children();
    children.removeIf(child -> !child.rule().equals(rule));
    return children;
  }

  ParseNode child(int index) {
    return children().get(index);
  }

  ParseNode lastChild() {
    return child(children().size() - 1);
  }

  ParseNode child(String rule) {
    return children(rule).get(0);
  }

  Optional<ParseNode> find(String rule) {
    return children(rule).stream().findFirst();
  }

  /** The children from a keyword up to the next one that is not a comma. */
  List<ParseNode> after(String keyword) {
    List<ParseNode> found = new ArrayList<>();
    boolean inside = false;
    for (int i = 0; i < context.getChildCount(); i++) {
      if (context.getChild(i) instanceof TerminalNode token) {
        String text = token.getText();
        inside = text.equals(keyword) || (inside && (text.equals(",") || text.equals("BY")));
      } else if (inside) {
        found.add(new ParseNode((ParserRuleContext) context.getChild(i), sql));
      }
    }
    return found;
  }

  /** Its own tokens, in upper case. */
  List<String> words() {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < context.getChildCount(); i++) {
      if (context.getChild(i) instanceof TerminalNode token) {
        words.add(token.getText());
      }
    }
    return words;
  }

  boolean has(String word) {
    return words().contains(word);
  }

  /** Its first token at any depth, in upper case. */
  String firstWord() {
    return context.getStart().getText();
  }

  /** All of it, as it was written. */
  String text() {
    int start = context.getStart().getStartIndex();
    return sql.substring(start, Math.max(start, context.getStop().getStopIndex() + 1));
  }

  /** The parts of the dotted name that it is, without their quotes. */
  List<String> nameParts() {
    return DottedNames.parts(text());
  }

  String name() {
    return String.join(".", nameParts());
  }

  /** The outermost nodes below it whose rule is one of these. */
  List<ParseNode> outermost(Set<String> rules) {
    List<ParseNode> found = new ArrayList<>();
    for (ParseNode child : children()) {
      found.addAll(rules.contains(child.rule()) ? List.of(child) : child.outermost(rules));
    }
    return found;
  }

  /** The names in a list of them. */
  List<String> names() {
    return outermost(Set.of("Identifier", "ErrorCapturingIdentifier")).stream()
        .map(ParseNode::name)
        .toList();
  }
}
