<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-arff">
    <comment>ARFF data</comment>
    <sub-class-of type="text/plain"/>
    <icon name="fantail"/>
    <glob pattern="*.arff"/>
  </mime-type>
  <mime-type type="application/x-fantail">
    <comment>Fantail workspace or model</comment>
    <icon name="fantail"/>
    <glob pattern="*.fantail"/>
    <glob pattern="*.fantail-model"/>
  </mime-type>
</mime-info>
