<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kvmscope/Kvmscope/c2c">
    <file>line-pane.ui</file>
    <file>lines-tab.ui</file>
  </gresource>
</gresources>
