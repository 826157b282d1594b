package dev.icepilot.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Takes queries' literals and sampled values out of JSON, by the names of the fields that hold
 * them. Whatever is shown to people gives such a field one of these names.
 */
public final class Masking {
  private static final String MASK = "?";
  private static final String QUOTED = "'(?:[^']++|'')*+(?:'|$)";

  /** A quoted name, which stays, or else a literal. The text may have been cut short anywhere. */
  private static final Pattern IN_FILTER =
      Pattern.compile(
          "(\"[^\"]*+\")|(?:\\b(?:DATE |TIME |TIMESTAMP |UUID |X))?"
              + QUOTED
              + "|(?<=[=<>(,] |\\()(?:-?\\d[\\w.+-]*|(?:true|false|NaN|-?Infinity)(?=[,)]| AND | OR |$))");

  private static final Pattern IN_DRIFT =
      Pattern.compile(
          "(?<=values below |values above | up to )(?:(?:[A-Z]+ ?)?" + QUOTED + "|\\S+)");

  /**
   * Our own advice, which stays; else what an error may quote, and the partition values in a file's
   * path.
   */
  private static final Pattern IN_WORDS =
      Pattern.compile(
          "(\"(?:icepilot [a-z -]+|sql)\")|(?s:(?<=input )'.*)|(?<!\\w)"
              + QUOTED
              + "|\"[^\"]*+(?:\"|$)|(?<=\\w=)[^/\\s]+(?=/)");

  private static final Set<String> VALUES = Set.of("min", "max", "value", "input");
  private static final Set<String> WORDS = Set.of("reason", "notes");

  /** Without these a rewrite could not be made, or a layout tried. */
  private static final Set<String> WORKING_PARTS =
      Set.of("boundaries", "nodes", "predicates", "only");

  private Masking() {}

  /** For a program to act on: layouts, the scope of a rewrite and a profile's study stay whole. */
  public static Envelope ofMessage(Envelope message) {
    return message.type() == MessageType.EXPORT
        ? message
        : new Envelope(
            message.type(),
            message.table(),
            masked("", MessageJson.tree(message.json()), true).toString());
  }

  public static JsonNode forPeople(JsonNode json) {
    return masked("", json, false);
  }

  private static JsonNode masked(String name, JsonNode json, boolean working) {
    if (json.isObject()) {
      ObjectNode copy = JsonNodeFactory.instance.objectNode();
      for (Map.Entry<String, JsonNode> field : json.properties()) {
        if (!WORKING_PARTS.contains(field.getKey())) {
          copy.set(field.getKey(), masked(field.getKey(), field.getValue(), working));
        } else if (working) {
          copy.set(field.getKey(), field.getValue());
        }
      }
      return copy;
    }
    if (json.isArray()) {
      return JsonNodeFactory.instance
          .arrayNode()
          .addAll(json.valueStream().map(element -> masked(name, element, working)).toList());
    }
    return json.isTextual() ? JsonNodeFactory.instance.textNode(masked(name, json.asText())) : json;
  }

  private static String masked(String name, String text) {
    if (name.equals("filter")) {
      return allButFirstGroup(IN_FILTER, text);
    }
    if (name.equals("summary")) {
      return IN_DRIFT.matcher(text).replaceAll(MASK);
    }
    return VALUES.contains(name) ? MASK : WORDS.contains(name) ? inWords(text) : text;
  }

  /** For the text of an error. */
  public static String inWords(String text) {
    return allButFirstGroup(IN_WORDS, text);
  }

  private static String allButFirstGroup(Pattern pattern, String text) {
    return pattern.matcher(text).replaceAll(match -> match.group(1) == null ? MASK : "$1");
  }
}
