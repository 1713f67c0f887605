<?xml version="1.0" encoding="UTF-8"?>
<project default="jar">
  <target name="jar">
    <property name="jar" value="${project.build.directory}/resilience-agent.jar"/>
    <property name="isolated" value="${project.build.directory}/isolated"/>
    <property name="launcher" value="dev/resilience/agent/boot/Launcher.class dev/resilience/agent/boot/IsolatedLoader.class"/>
    <mapper id="hidden">
    <firstmatchmapper>
      <globmapper from="*.class" to="*.classdata"/>
      <identitymapper/>
    </firstmatchmapper>
    </mapper>

    <delete file="${jar}"/>
    <delete dir="${isolated}"/>
    <unzip dest="${isolated}">
      <restrict>
        <path refid="maven.runtime.classpath"/>
        <name name="*.jar"/>
      </restrict>
      <patternset excludes="META-INF/** module-info.class">
        <exclude name="io/micrometer/core/instrument/binder/*/**"/>
        <exclude name="io/micrometer/core/aop/**"/>
        <exclude name="io/micrometer/core/instrument/dropwizard/**"/>
      </patternset>
      <mapper refid="hidden"/>
    </unzip>
    <unzip dest="${isolated}/dev/resilience/agent/observe/admin/uplot">
      <restrict>
        <path refid="maven.runtime.classpath"/>
        <name name="*uplot-*.jar"/>
      </restrict>
      <patternset includes="**/uPlot.iife.min.js **/uPlot.min.css **/LICENSE"/>
      <flattenmapper/>
    </unzip>
    <copy todir="${isolated}">
      <fileset dir="${project.build.outputDirectory}" excludes="${launcher}"/>
      <mapper refid="hidden"/>
    </copy>

    <jar destfile="${jar}" filesonly="true" modificationtime="2026-01-01T00:00:00">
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
      <zipfileset dir="${isolated}" prefix="resilience-isolated"/>
    </jar>
  </target>
</project>
