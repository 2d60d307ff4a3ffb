<doxygenlayout version="1.0">
  <!-- No class hierarchy: it would name the hidden bases of ITK's classes. -->
  <navindex>
    <tab type="mainpage" visible="yes" title=""/>
    <tab type="modules" visible="yes" title="Headers" intro="Each public header, by topic."/>
    <tab type="classlist" visible="yes" title="Classes" intro=""/>
    <tab type="namespacemembers" visible="yes" title="Index" intro=""/>
  </navindex>
</doxygenlayout>
