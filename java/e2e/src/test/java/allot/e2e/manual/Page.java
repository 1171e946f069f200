package allot.e2e.manual;

import allot.e2e.harness.Await;
import allot.e2e.harness.Product;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A Markdown file of the source tree. */
public final class Page {
  /** The pages whose every code block is an {@link Example}. */
  static final List<String> GUIDES =
      List.of(
          "README.md",
          "docs/quick-start.md",
          "docs/running.md",
          "docs/shared-machine.md",
          "docs/engines.md",
          "docs/troubleshooting.md",
          "docs/internals.md");

  private static final Parser PARSER =
      Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS).build();

  private final Path path;
  private final List<Node> nodes;

  Page(Path path) {
    this.path = path;
    nodes = below(PARSER.parse(Await.unchecked(() -> Files.readString(path)))).toList();
  }

  /** The guides' examples that need this setting, in the order in which they are read. */
  public static List<Example> examples(Setting setting) {
    return allExamples().stream().filter(example -> example.setting() == setting).toList();
  }

  static List<Example> allExamples() {
    return GUIDES.stream()
        .flatMap(name -> new Page(Product.SOURCE.resolve(name)).examples().stream())
        .toList();
  }

  /** Fails on a block that does not say where it runs. */
  List<Example> examples() {
    List<Example> examples = new ArrayList<>();
    String section = "";
    for (Node node : nodes) {
      if (node instanceof Heading heading && heading.getLevel() <= 2) {
        section = textOf(heading);
      } else if (node instanceof FencedCodeBlock block) {
        examples.add(example(block, section));
      } else if (node instanceof IndentedCodeBlock) {
        throw unclassed(node);
      }
    }
    return examples;
  }

  private Example example(FencedCodeBlock block, String section) {
    List<String> words = List.of(block.getInfo().split(" file=| "));
    if (words.size() < 2) {
      throw unclassed(block);
    }
    Setting setting = Setting.named(words.get(1)).orElseThrow(() -> unclassed(block));
    Optional<String> file = words.stream().skip(2).findFirst();
    return new Example(
        path, lineOf(block), section, words.get(0), setting, file, block.getLiteral());
  }

  private AssertionError unclassed(Node block) {
    return new AssertionError(
        "%s:%s: start the block with ```LANGUAGE SETTING [file=NAME], where SETTING is one of %s"
            .formatted(path, lineOf(block), List.of(Setting.values())));
  }

  List<String> links() {
    List<String> links = new ArrayList<>();
    for (Node node : nodes) {
      if (node instanceof Link link) {
        links.add(link.getDestination());
      } else if (node instanceof Image image) {
        links.add(image.getDestination());
      }
    }
    return links;
  }

  /** As GitHub names the headings. */
  List<String> anchors() {
    return nodes.stream()
        .filter(Heading.class::isInstance)
        .map(heading -> textOf(heading).toLowerCase(Locale.ROOT))
        .map(text -> text.replaceAll("[^\\p{L}\\p{N}_ -]", "").replace(' ', '-'))
        .toList();
  }

  private static int lineOf(Node block) {
    return block.getSourceSpans().get(0).getLineIndex() + 1;
  }

  private static String textOf(Node parent) {
    StringBuilder text = new StringBuilder();
    for (Node node : below(parent).toList()) {
      if (node instanceof Text words) {
        text.append(words.getLiteral());
      } else if (node instanceof Code code) {
        text.append(code.getLiteral());
      }
    }
    return text.toString();
  }

  private static Stream<Node> below(Node parent) {
    return Stream.iterate(parent.getFirstChild(), child -> child != null, Node::getNext)
        .flatMap(child -> Stream.concat(Stream.of(child), below(child)));
  }
}
