package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** XML is a piece of a pom. What it takes from io.entente must be built here, in that version. */
final class MavenBlocks {
  private MavenBlocks() {}

  static void check(Block block) throws Exception {
    XPath xpath = XPathFactory.newInstance().newXPath();
    String xml = "<block>" + block.text().replaceFirst("^<\\?xml.*?\\?>", "") + "</block>";
    List<Node> ours =
        select(parse(new InputSource(new StringReader(xml))), "//*[groupId='io.entente']");
    assertThat(ours)
        .withFailMessage("no check for XML that names nothing of io.entente")
        .isNotEmpty();
    List<String> artifacts = artifacts(Page.ROOT);
    String version = xpath.evaluate("/project/version | /project/parent/version", pom(Page.ROOT));
    for (Node dependency : ours) {
      assertThat(xpath.evaluate("artifactId", dependency)).isIn(artifacts);
      assertThat(xpath.evaluate("version", dependency)).isIn("", version);
    }
  }

  private static List<String> artifacts(Path module) throws Exception {
    Document pom = pom(module);
    List<String> artifacts = new ArrayList<>();
    artifacts.add(select(pom, "/project/artifactId").get(0).getTextContent());
    for (Node child : select(pom, "/project/modules/module")) {
      artifacts.addAll(artifacts(module.resolve(child.getTextContent())));
    }
    return artifacts;
  }

  private static Document pom(Path module) throws Exception {
    return parse(new InputSource(module.resolve("pom.xml").toUri().toString()));
  }

  private static Document parse(InputSource xml) throws Exception {
    return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(xml);
  }

  private static List<Node> select(Document document, String path) throws Exception {
    NodeList found =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(path, document, XPathConstants.NODESET);
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < found.getLength(); i++) {
      nodes.add(found.item(i));
    }
    return nodes;
  }
}
