<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>allot</groupId>
    <artifactId>allot</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>allot-dist</artifactId>
  <description>The tarball, the RPM and the Debian package, with their man pages and completion</description>

  <dependencies>
    <dependency>
      <groupId>allot</groupId>
      <artifactId>allot-cli</artifactId>
    </dependency>
    <!-- Only so that the product is whole before it is packed -->
    <dependency>
      <groupId>allot</groupId>
      <artifactId>allot-etcd</artifactId>
      <exclusions>
        <exclusion>
          <groupId>io.etcd</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Writes the RPM on any distribution, with no rpmbuild. It is not shipped. -->
    <dependency>
      <groupId>org.eclipse.packager</groupId>
      <artifactId>packager-rpm</artifactId>
      <version>0.21.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>package</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.basedir}/src/assembly/package</executable>
              <classpathScope>runtime</classpathScope>
              <arguments>
                <argument>${java.home}</argument>
                <argument>${project.version}</argument>
                <classpath/>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
