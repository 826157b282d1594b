package dev.icepilot.logs.parser;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.atn.ATNState;
import org.antlr.v4.runtime.atn.RuleStopState;
import org.antlr.v4.runtime.atn.RuleTransition;
import org.antlr.v4.runtime.atn.Transition;

/** Makes random sentences of an ANTLR grammar, by walking its transition network. */
final class GrammarSampler {
  private static final int FAR = 1_000_000;

  /** The tokens that have no single spelling, by their names in the grammars. */
  private static final Map<String, List<String>> SPELLINGS =
      ImmutableMap.<String, List<String>>builder()
          .put(
              "IDENTIFIER",
              List.of("facts", "facts", "dim", "i", "l", "s", "k", "shipped", "year", "x"))
          .put("QUOTED_IDENTIFIER", List.of("\"facts\"", "\"a \"\" b\"", "\"1\""))
          .put("BACKQUOTED_IDENTIFIER", List.of("`facts`", "`a `` b`", "``"))
          .put("STRING", List.of("'a'", "''", "'it''s'", "'2026-01-05'", "'a\\'", "'--'"))
          .put("UNICODE_STRING", List.of("U&'\\00e9'"))
          .put("BINARY_LITERAL", List.of("X'00ff'"))
          .put(
              "STRING_LITERAL",
              List.of("'a'", "''", "'it\\'s'", "r'\\'", "'2026-01-05'", "'/*'", "'facts'"))
          .put("DOUBLEQUOTED_STRING", List.of("\"a\"", "\"it's\""))
          .put("INTEGER_VALUE", List.of("0", "1", "7", "99999999999999999999"))
          .put("DECIMAL_VALUE", List.of("1.5", ".5", "2."))
          .put("DOUBLE_VALUE", List.of("1e3", "1.5E-2"))
          .put("EXPONENT_VALUE", List.of("1e3", "1.5E-2"))
          .put("BIGINT_LITERAL", List.of("5L"))
          .put("SMALLINT_LITERAL", List.of("5S"))
          .put("TINYINT_LITERAL", List.of("5y"))
          .put("DOUBLE_LITERAL", List.of("5.1D"))
          .put("FLOAT_LITERAL", List.of("5f"))
          .put("BIGDECIMAL_LITERAL", List.of("5.1BD"))
          .put("EQ", List.of("=", "=="))
          .put("NEQ", List.of("<>", "!="))
          .put("LTE", List.of("<="))
          .put("GTE", List.of(">="))
          .put("SETMINUS", List.of("MINUS"))
          .put("DIGIT_IDENTIFIER", List.of("x"))
          .buildOrThrow();

  private final Parser grammar;
  private final Random random;

  /** For each state, the fewest tokens that end its rule. */
  private final int[] distance;

  GrammarSampler(Parser grammar, Random random) {
    this.grammar = grammar;
    this.random = random;
    List<ATNState> states = grammar.getATN().states;
    distance = new int[states.size()];
    Arrays.setAll(distance, i -> states.get(i) instanceof RuleStopState ? 0 : FAR);
    for (boolean changed = true; changed; ) {
      changed = false;
      for (ATNState state : Lists.reverse(states)) {
        for (Transition step : state == null ? new Transition[0] : state.getTransitions()) {
          if (distance(step) < distance[state.stateNumber]) {
            distance[state.stateNumber] = distance(step);
            changed = true;
          }
        }
      }
    }
  }

  private int distance(Transition step) {
    int rest =
        step instanceof RuleTransition call
            ? distance[call.followState.stateNumber]
            : step.isEpsilon() ? 0 : 1;
    return rest + distance[step.target.stateNumber];
  }

  String sentence(String rule) {
    StringJoiner words = new StringJoiner(" ");
    walk(grammar.getATN().ruleToStartState[grammar.getRuleIndex(rule)], 0, words);
    return words.toString();
  }

  private void walk(ATNState start, int depth, StringJoiner words) {
    for (ATNState state = start; !(state instanceof RuleStopState); ) {
      Transition step = choose(state, depth + words.length() / 40);
      if (step instanceof RuleTransition call) {
        walk(call.target, depth + 1, words);
        state = call.followState;
      } else {
        if (!step.isEpsilon()) {
          words.add(spelling(step.label().get(random.nextInt(step.label().size()))));
        }
        state = step.target;
      }
    }
  }

  /** The deeper it is, the likelier it takes a shortest way out. Most names are plain ones. */
  private Transition choose(ATNState state, int depth) {
    List<Transition> steps = List.of(state.getTransitions());
    if (grammar.getRuleNames()[state.ruleIndex].matches(
            "(?i)(strict|simple|simplestrict)?identifier")
        && random.nextInt(8) > 0) {
      return steps.get(0);
    }
    if (steps.size() > 1 && random.nextDouble() < (steps.size() == 2 ? 0.55 : 0) + depth / 40.0) {
      steps = steps.stream().filter(step -> distance(step) == distance[state.stateNumber]).toList();
    }
    return steps.get(random.nextInt(steps.size()));
  }

  private String spelling(int token) {
    String name = grammar.getVocabulary().getSymbolicName(token);
    String literal = grammar.getVocabulary().getLiteralName(token);
    List<String> choices = name == null ? null : SPELLINGS.get(name);
    if (choices != null) {
      return choices.get(random.nextInt(choices.size()));
    }
    return literal == null ? String.valueOf(name) : literal.substring(1, literal.length() - 1);
  }
}
