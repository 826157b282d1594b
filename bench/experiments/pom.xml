<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.icepilot</groupId>
    <artifactId>icepilot</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>icepilot-experiments</artifactId>
  <description>The experiments behind the benchmarks</description>

  <dependencies>
    <dependency>
      <groupId>dev.icepilot</groupId>
      <artifactId>icepilot-job</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.icepilot</groupId>
      <artifactId>icepilot-training</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.icepilot</groupId>
      <artifactId>icepilot-sandbox</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <version>3.6.1</version>
    </dependency>
    <dependency>
      <groupId>io.trino.tpcds</groupId>
      <artifactId>tpcds</artifactId>
      <version>1.4</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>generator-classpath</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeArtifactIds>tpcds</includeArtifactIds>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
