<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kvmscope/Kvmscope">
    <file>style.css</file>
    <file>style-hc.css</file>
    <file alias="gtk/help-overlay.ui">window/shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.kvmscope.Kvmscope.svg">../data/icons/org.kvmscope.Kvmscope.svg</file>
    <file>sidebar/exit-pane.ui</file>
    <file>sidebar/histogram-pane.ui</file>
    <file>window/filter-bar.ui</file>
    <file>window/trace-view.ui</file>
    <file>window/window.ui</file>
  </gresource>
</gresources>
