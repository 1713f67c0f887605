<?xml version="1.0" encoding="UTF-8"?>
<project default="jar">
  <property name="jar" value="${project.build.directory}/resilience-agent.jar"/>
  <property name="packing" value="${project.build.directory}/packing"/>
  <property name="isolated" value="${packing}/isolated"/>
  <property name="licenses" value="${packing}/licenses"/>
  <property name="launcher" value="dev/resilience/agent/boot/Launcher.class dev/resilience/agent/boot/IsolatedLoader.class"/>
  <!-- Most of what loads at every start. It is left uncompressed, which saves a tenth of the agent's time there. -->
  <patternset id="start">
    <include name="com/blogspot/mydailyjava/weaklockfree/*"/>
    <include name="dev/resilience/agent/*"/>
    <include name="dev/resilience/agent/boot/*"/>
    <include name="dev/resilience/agent/clients/*"/>
    <include name="dev/resilience/agent/clients/*/*"/>
    <include name="dev/resilience/agent/clients/jdbc/**"/>
    <include name="dev/resilience/agent/clients/method/**"/>
    <include name="dev/resilience/agent/guard/**"/>
    <include name="dev/resilience/agent/observe/log/*"/>
    <include name="dev/resilience/agent/policy/**"/>
    <include name="dev/resilience/agent/protocols/http/*"/>
    <include name="dev/resilience/agent/protocols/sql/*"/>
    <include name="dev/resilience/agent/runtime/*"/>
    <include name="dev/resilience/agent/source/*"/>
    <include name="dev/resilience/agent/spi/*"/>
    <include name="dev/resilience/agent/weave/**"/>
    <include name="dev/resilience/rules/*"/>
    <include name="dev/resilience/rules/kind/*"/>
    <include name="dev/resilience/rules/read/**"/>
    <include name="dev/resilience/rules/schema/**"/>
    <include name="net/bytebuddy/jar/asm/*"/>
    <include name="org/yaml/snakeyaml/composer/**"/>
    <include name="org/yaml/snakeyaml/events/**"/>
    <include name="org/yaml/snakeyaml/nodes/**"/>
    <include name="org/yaml/snakeyaml/parser/**"/>
    <include name="org/yaml/snakeyaml/reader/**"/>
    <include name="org/yaml/snakeyaml/scanner/**"/>
    <include name="org/yaml/snakeyaml/tokens/**"/>
  </patternset>
  <!-- Leaves out the adapters that can be loaded only beside their library. ShortageIT finds any that are missing here. -->
  <patternset id="typed">
    <exclude name="**/clients/*/typed/*"/>
    <exclude name="**/clients/*/v?/*"/>
    <exclude name="**/clients/consumers/kafka/*"/>
    <exclude name="**/clients/consumers/rabbit/*"/>
    <exclude name="**/clients/jdkhttp/java11/*"/>
    <exclude name="**/clients/redis/*/*"/>
    <exclude name="**/clients/results/reactivestreams/*"/>
  </patternset>
  <restrict id="jars">
    <path refid="maven.runtime.classpath"/>
    <name name="*.jar"/>
  </restrict>

  <!-- Takes some files out of a library's jar, without their folders. -->
  <macrodef name="take">
    <attribute name="from"/>
    <attribute name="to"/>
    <attribute name="files" default="**/LICENSE* **/NOTICE*"/>
    <sequential>
      <unzip dest="@{to}">
        <restrict>
          <path refid="maven.runtime.classpath"/>
          <name regex="(^|[/\\])@{from}-\d[^/\\]*\.jar$"/>
        </restrict>
        <patternset includes="@{files}"/>
        <flattenmapper/>
      </unzip>
    </sequential>
  </macrodef>

  <target name="classes">
    <delete dir="${isolated}"/>
    <mapper id="hidden">
      <firstmatchmapper>
        <globmapper from="*.class" to="*.classdata"/>
        <identitymapper/>
      </firstmatchmapper>
    </mapper>
    <unzip dest="${isolated}">
      <resources refid="jars"/>
      <!-- JarContentIT checks that nothing which the agent uses is left out. -->
      <patternset excludes="META-INF/** module-info.class **/package-info.class">
        <exclude name="com/fasterxml/jackson/core/filter/**"/>
        <exclude name="com/fasterxml/jackson/core/internal/**"/>
        <exclude name="io/micrometer/core/aop/**"/>
        <exclude name="io/micrometer/core/instrument/binder/*/**"/>
        <exclude name="io/micrometer/core/instrument/dropwizard/**"/>
        <exclude name="net/bytebuddy/agent/builder/**"/>
        <exclude name="net/bytebuddy/*.class"/>
        <exclude name="net/bytebuddy/asm/**"/>
        <exclude name="net/bytebuddy/build/**"/>
        <exclude name="net/bytebuddy/description/**"/>
        <exclude name="net/bytebuddy/dynamic/**"/>
        <exclude name="net/bytebuddy/implementation/**"/>
        <exclude name="net/bytebuddy/matcher/**"/>
        <exclude name="net/bytebuddy/pool/**"/>
        <exclude name="net/bytebuddy/utility/**"/>
        <exclude name="org/apache/hc/core5/concurrent/**"/>
        <exclude name="org/apache/hc/core5/http/**/nio/**"/>
        <exclude name="org/apache/hc/core5/http/**/ssl/**"/>
        <exclude name="org/apache/hc/core5/http/impl/bootstrap/**"/>
        <exclude name="org/apache/hc/core5/http/impl/routing/**"/>
        <exclude name="org/apache/hc/core5/http/io/support/**"/>
        <exclude name="org/apache/hc/core5/http/protocol/Re*"/>
        <exclude name="org/apache/hc/core5/http/support/**"/>
        <exclude name="org/apache/hc/core5/pool/**"/>
        <exclude name="org/apache/hc/core5/reactor/**"/>
        <exclude name="org/apache/hc/core5/ssl/**"/>
        <exclude name="picocli/AutoComplete*"/>
        <exclude name="win32-*/**"/>
      </patternset>
      <mapper refid="hidden"/>
    </unzip>
    <unzip dest="${isolated}">
      <resources refid="jars"/>
      <patternset includes="net/bytebuddy/utility/StreamDrainer.class"/>
      <mapper refid="hidden"/>
    </unzip>
    <copy todir="${isolated}">
      <fileset dir="${project.build.outputDirectory}" excludes="${launcher} **/package-info.class"/>
      <mapper refid="hidden"/>
    </copy>
    <!-- EarlyInitialization reads this list, which spares every start a search of the jar. -->
    <pathconvert property="initializers" pathsep="&#10;" dirsep="/">
      <sort>
        <fileset dir="${isolated}" includes="dev/resilience/**/*.classdata org/apache/hc/**/*.classdata">
          <patternset refid="typed"/>
          <contains text="&lt;clinit&gt;" encoding="ISO-8859-1"/>
        </fileset>
      </sort>
      <globmapper from="${isolated}/*.classdata" to="*" handledirsep="true"/>
    </pathconvert>
    <echo file="${isolated}/dev/resilience/agent/initializers.txt" encoding="UTF-8" message="${initializers}&#10;"/>
    <take from="uplot" files="**/uPlot.iife.min.js **/uPlot.min.css" to="${isolated}/dev/resilience/agent/observe/admin/uplot"/>
  </target>

  <!-- src/build/licenses has the index, and the texts that a library's own jar lacks. -->
  <target name="licenses">
    <delete dir="${licenses}"/>
    <copy todir="${licenses}">
      <fileset dir="${basedir}/src/build/licenses"/>
    </copy>
    <take from="byte-buddy" to="${licenses}/byte-buddy"/>
    <take from="byte-buddy" files="META-INF/licenses/ASM" to="${licenses}/asm"/>
    <take from="commons-pool2" to="${licenses}/commons-pool"/>
    <take from="httpcore5" to="${licenses}/httpcore"/>
    <take from="jackson-core" files="META-INF/LICENSE META-INF/NOTICE META-INF/Schubfach-LICENSE" to="${licenses}/jackson"/>
    <take from="micrometer-core" to="${licenses}/micrometer"/>
    <take from="prometheus-metrics-core" to="${licenses}/prometheus"/>
    <take from="uplot" to="${licenses}/uplot"/>
    <copy file="${licenses}/commons-pool/LICENSE.txt" tofile="${licenses}/Apache-2.0.txt"/>
    <pathconvert property="libraries" pathsep="&#10;">
      <resources refid="jars"/>
      <flattenmapper/>
    </pathconvert>
    <echo file="${licenses}/versions.txt" encoding="UTF-8" message="${libraries}&#10;"/>
  </target>

  <!--
    Ant sorts the entries and gives them one mode, so a fixed time makes the bytes repeatable. A zip holds local time,
    and Ant takes this form for local; an ISO time would move with the time zone.
  -->
  <target name="jar" depends="classes,licenses">
    <delete file="${jar}"/>
    <delete file="${packing}/start.zip"/>
    <zip destfile="${packing}/start.zip" basedir="${isolated}" compress="false" filesonly="true">
      <patternset refid="start"/>
    </zip>
    <jar destfile="${jar}" keepcompression="true" filesonly="true" modificationtime="01/01/2026 12:00 AM">
      <manifest>
        <attribute name="Main-Class" value="dev.resilience.agent.boot.Launcher"/>
        <attribute name="Premain-Class" value="dev.resilience.agent.boot.Launcher"/>
        <attribute name="Agent-Class" value="dev.resilience.agent.boot.Launcher"/>
        <attribute name="Can-Retransform-Classes" value="true"/>
        <attribute name="Implementation-Title" value="resilience-agent"/>
        <attribute name="Implementation-Version" value="${project.version}"/>
        <attribute name="Created-By" value="Maven"/>
      </manifest>
      <fileset dir="${project.build.outputDirectory}" includes="${launcher}"/>
      <zipfileset dir="${licenses}" prefix="META-INF/licenses"/>
      <zipfileset src="${packing}/start.zip" prefix="resilience-isolated"/>
      <zipfileset dir="${isolated}" prefix="resilience-isolated">
        <patternset><invert><patternset refid="start"/></invert></patternset>
      </zipfileset>
    </jar>
  </target>
</project>
